package githubbot

import (
	"sync"
	"time"

	"pilotfish/app/flow/intake"
	"pilotfish/templates"
)

// strangerTries is how often in a minute GitHub is asked about somebody who keeps being refused.
const strangerTries = 5

// tally keeps one person from spending the installation's API limit.
type tally[K comparable] struct {
	mu     sync.Mutex
	counts map[K]int
	since  time.Time
}

// add gives a key's total, which starts again after each period.
func (t *tally[K]) add(key K, n int, period time.Duration) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	if time.Since(t.since) > period {
		t.counts, t.since = map[K]int{}, time.Now()
	}
	if n > 0 {
		t.counts[key] += n
	}
	return t.counts[key]
}

func (e Event) visitor() [2]int64 { return [2]int64{e.Repository.ID, e.Sender.ID} }

// countRequest covers what intake's count of Runs misses: merged requests, commands and refusals.
func (t taking) countRequest() { t.askers.add(t.e.Sender.ID, 1, time.Hour) }

func (t taking) checkFlood() error {
	if limit := t.Config.Server.RequestsPerHour; limit > 0 && t.askers.add(t.e.Sender.ID, 0, time.Hour) >= limit {
		return intake.Flood{Refusal: templates.Refuse("flood", t.e.Sender.Login, limit)}
	}
	return nil
}
