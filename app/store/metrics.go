package store

import (
	"context"

	"pilotfish/app/metrics"
	"pilotfish/app/task"
)

// Count changes the counters once the transaction has committed.
func (tx *Tx) Count(count func(*metrics.Counters)) { tx.counts = append(tx.counts, count) }

// CountMove counts the move that a Run has just made: to its first lease, or to its end.
func (tx *Tx) CountMove(r *task.Run) {
	state, waited := r.State, r.StartedAt.Sub(r.CreatedAt)
	if state.Ended() {
		tx.Count(func(c *metrics.Counters) { c.Ended(state) })
	} else if state == task.Dispatched && r.Attempt == 1 {
		tx.Count(func(c *metrics.Counters) { c.Waited(waited) })
	}
}

// Queue reads only the Runs that have not ended, through their own index, so history does not matter.
func (s *Store) Queue(ctx context.Context) (metrics.Queue, error) {
	db, queue := s.Read(ctx).db, metrics.Queue{Runs: map[task.State]int{}}
	var groups []struct {
		State task.State
		Runs  int
	}
	if err := db.Model(&task.Run{}).Select("state, count(*) AS runs").Where(unended).Group("state").Scan(&groups).Error; err != nil {
		return queue, err
	}
	for _, group := range groups {
		queue.Runs[group.State] = group.Runs
	}
	oldest, err := first[task.Run](db.Select("id", "created_at").Where(unended).Where("attempt = 0").Order("id"))
	if oldest != nil {
		queue.Oldest = oldest.CreatedAt
	}
	return queue, err
}
