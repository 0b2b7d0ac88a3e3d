package githubbot

import (
	"context"
	"fmt"
	"time"

	"pilotfish/app/task"
	"pilotfish/templates"
)

// strangerTries is how often in a minute GitHub is asked about somebody who keeps being refused.
const strangerTries = 5

// These name the tallies that keep one person from spending the installation's API limit.
func (e Event) refusals() string { return fmt.Sprintf("refused:%d:%d", e.Repository.ID, e.Sender.ID) }
func (e Event) requests() string { return fmt.Sprintf("asked:%d", e.Sender.ID) }

// flood refuses somebody who has asked for too much. They are told once, however much more they ask.
type flood struct{ task.Refusal }

func (f flood) Unwrap() error { return f.Refusal }

// checkFlood comes before any call to GitHub.
func (t taking) checkFlood(ctx context.Context) error {
	limit := t.Config.Server.RequestsPerHour
	asked, err := t.Store.Read(ctx).Tallied(t.e.requests(), time.Hour)
	if limit > 0 && asked >= int64(limit) {
		return flood{templates.Refuse("flood", t.e.Sender.Login, limit)}
	}
	return err
}
