package store

import (
	"context"
	"time"
)

// Miss is a webhook that GitHub failed to deliver.
type Miss struct {
	GUID string `gorm:"primaryKey"`
	// DeliveryID is GitHub's id of one attempt.
	DeliveryID int64
	Tries      int
	// DueAt is when to ask for it next.
	DueAt time.Time
	// Over means that it has arrived, or was given up.
	Over      bool `gorm:"column:is_over"`
	CreatedAt time.Time
}

// TableName is gorm's.
func (Miss) TableName() string { return "misses" }

// NoteMiss records a failure, unless that webhook is on record already.
func (tx *Tx) NoteMiss(m *Miss) error {
	_, err := tx.insertNew(m)
	return err
}

// Arrived records that webhooks got through after all.
func (tx *Tx) Arrived(guids []string) error {
	return tx.db.Model(&Miss{}).Where("NOT is_over AND guid IN ?", guids).Update("is_over", true).Error
}

// DueMisses lists up to limit webhooks to ask for, oldest first. One that is stored did arrive, however late its answer.
func (q Queries) DueMisses(source string, limit int) ([]*Miss, error) {
	return all[Miss](q.db.Where("NOT is_over AND due_at <= ?", Now()).
		Where("NOT EXISTS (SELECT 1 FROM deliveries WHERE source = ? AND deliveries.guid = misses.guid)", source).Order("delivery_id").Limit(limit))
}

// SaveMiss stores a Miss.
func (s *Store) SaveMiss(ctx context.Context, m *Miss) error {
	return s.Write(ctx, func(tx *Tx) error { return tx.save(m) })
}
