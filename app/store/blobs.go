package store

import (
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	"gorm.io/gorm/clause"
)

// A blob is an attachment's content, stored once however many Runs use it.
type blob struct {
	Digest string `gorm:"primaryKey"`
	Data   []byte
	UsedAt time.Time
}

// SaveBlob stores content, and returns the digest that names it.
func (s *Store) SaveBlob(ctx context.Context, data []byte) (string, error) {
	row := &blob{Digest: fmt.Sprintf("%x", sha256.Sum256(data)), Data: append([]byte{}, data...), UsedAt: Now()}
	again := clause.OnConflict{Columns: []clause.Column{{Name: "digest"}}, DoUpdates: clause.AssignmentColumns([]string{"used_at"})}
	return row.Digest, s.Write(ctx, func(tx *Tx) error { return tx.db.Clauses(again).Create(row).Error })
}

// Blob reads content, or gives nil if it is no longer kept.
func (q Queries) Blob(digest string) ([]byte, error) {
	row, err := first[blob](q.db.Where("digest = ?", digest))
	if row == nil {
		return nil, err
	}
	return row.Data, nil
}
