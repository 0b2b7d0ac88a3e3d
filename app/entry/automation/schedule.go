package automation

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"pilotfish/app/config"
	"pilotfish/app/store"
	"pilotfish/app/store/jobs"
)

// Interval is how often schedules are looked at, and so how late one may fire.
const Interval = 15 * time.Second

// Fire fires each schedule that has come due by now, once, however many of its times have passed.
// Any number of servers may call it at once.
func (a Automation) Fire(ctx context.Context, _ jobs.FireSchedules, _ jobs.Try) error {
	cfg, now := a.Config(), a.Now()
	if seen, err := a.Store.Read(ctx).Schedules(); len(seen)+len(cfg.Schedules) == 0 || err != nil {
		return err
	}
	return a.Store.Write(ctx, func(tx *store.Tx) error {
		if err := tx.Serialize("schedules"); err != nil {
			return err
		}
		seen, err := tx.Schedules()
		for _, row := range seen {
			// One that comes back must not make up for the time that it was away.
			if _, configured := cfg.Schedule(row.Name); !configured {
				err = errors.Join(err, tx.DeleteSchedule(row))
			}
		}
		for i := 0; i < len(cfg.Schedules) && err == nil; i++ {
			err = fire(tx, &cfg.Schedules[i], seen, now.UTC())
		}
		return err
	})
}

func fire(tx *store.Tx, s *config.Schedule, seen []*store.Schedule, now time.Time) error {
	settings, err := json.Marshal(s)
	if err != nil {
		return err
	}
	row := &store.Schedule{Name: s.Name, Digest: digest(string(settings)), DoneTil: now}
	i := slices.IndexFunc(seen, func(old *store.Schedule) bool { return old.Digest == row.Digest })
	if i < 0 {
		return tx.SaveSchedule(row)
	}
	due := s.Next(seen[i].DoneTil)
	if due.IsZero() || due.After(now) {
		return nil
	}
	d := delivery(FromSchedule, s.Name, s.Errand, due.Format(time.RFC3339))
	if unfinished, err := tx.Unfinished(FromSchedule, s.Name); err != nil {
		return err
	} else if unfinished > 0 {
		d.Outcome = "skipped: its last Run has not ended"
	}
	if _, err := tx.Receive(d); err != nil {
		return err
	}
	return tx.SaveSchedule(row)
}
