package githubbot

import (
	"fmt"
	"slices"
	"sync"

	"pilotfish/app/store"
	"pilotfish/app/task"
)

// recent keeps the last events that were not worth a durable write.
type recent struct {
	mu    sync.Mutex
	ring  [100]store.Delivery
	count int
}

func (r *recent) add(d store.Delivery) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ring[r.count%len(r.ring)] = d
	r.count++
}

// Ignored lists the last events that this server did not store, in no order.
func (s *Surface) Ignored() []store.Delivery {
	s.recent.mu.Lock()
	defer s.recent.mu.Unlock()
	return slices.Clone(s.recent.ring[:min(s.recent.count, len(s.recent.ring))])
}

func (e Event) describe() string {
	place := e.Repository.Name
	if s := e.about(); s != nil {
		place = fmt.Sprintf("%s#%d", place, s.Number)
	}
	if e.Sender.Login != "" {
		place += " by " + e.Sender.Login
	}
	return task.Shorten(e.Action+" "+place, 200)
}
