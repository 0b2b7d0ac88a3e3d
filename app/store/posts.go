package store

import (
	"context"
	"time"
)

// Post is a comment or message that Pilotfish keeps up to date. The row is stored before the first
// try, so a row with no RemoteID means that a try may have got through, and must be looked for.
type Post struct {
	Key string `gorm:"primaryKey"`
	// Channel is Slack's, and Direct says that it is a direct message.
	Direct   bool
	Channel  string
	RemoteID string
	URL      string
	// Digest is a hash of what it says now.
	Digest    string
	CreatedAt time.Time
}

// Post returns nil for a key that was never tried.
func (q Queries) Post(key string) (*Post, error) { return first[Post](q.db.Where("key = ?", key)) }

// SavePost stores a Post.
func (s *Store) SavePost(ctx context.Context, p *Post) error {
	return s.Write(ctx, func(tx *Tx) error { return tx.save(p) })
}
