package githubapp

import (
	"sync"
	"time"
)

// strangerTries is how often in a minute GitHub is asked about somebody who keeps being refused.
const strangerTries = 5

// strangers keeps one person without access from spending the installation's API limit.
type strangers struct {
	mu      sync.Mutex
	refused map[[2]int64]int
	since   time.Time
}

// count adds n refusals of the event's sender in its repository, and gives this minute's total.
func (s *strangers) count(e Event, n int) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.since) > time.Minute {
		s.refused, s.since = map[[2]int64]int{}, time.Now()
	}
	key := [2]int64{e.Repository.ID, e.Sender.ID}
	if n > 0 {
		s.refused[key] += n
	}
	return s.refused[key]
}
