package store

import (
	"context"
	"time"
)

// A tally is one time that something happened which may happen only so often.
type tally struct {
	Name      string
	CreatedAt time.Time
}

// Tally counts one more under a name. It is kept for an hour.
func (s *Store) Tally(ctx context.Context, name string) error {
	return s.writeUnsynced(ctx, func(tx *Tx) error { return tx.db.Create(&tally{Name: name}).Error })
}

// Tallied is how often Tally was called with a name within a period.
func (q Queries) Tallied(name string, period time.Duration) (n int64, err error) {
	err = q.db.Model(&tally{}).Where("name = ? AND created_at > ?", name, Now().Add(-period)).Count(&n).Error
	return n, err
}

// PruneTallies deletes what no longer counts.
func (s *Store) PruneTallies(ctx context.Context) error {
	return s.Write(ctx, func(tx *Tx) error { return tx.db.Where("created_at < ?", Now().Add(-time.Hour)).Delete(&tally{}).Error })
}
