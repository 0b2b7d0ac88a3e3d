package intake

import (
	"context"
	"time"

	"pilotfish/app/store"
	"pilotfish/app/task"
	"pilotfish/templates"
)

// Flood refuses somebody who has asked for too much. They are told once, however much more they ask.
type Flood struct{ task.Refusal }

func (f Flood) Unwrap() error { return f.Refusal }

// checkFlood comes before any call to GitHub, whose limits a flood would spend.
func (in Intake) checkFlood(ctx context.Context, req task.Request) error {
	limit := in.Config().Server.RequestsPerHour
	if limit == 0 || req.Unseen {
		return nil
	}
	asked, err := in.Store.Read(ctx).RequestsSince(req.By.UserID, store.Now().Add(-time.Hour), limit)
	if asked >= limit {
		return Flood{templates.Refuse("flood", req.By.Login, limit)}
	}
	return err
}
