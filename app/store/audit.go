package store

import (
	"context"
	"time"

	"pilotfish/app/task"
)

// Audit records one thing that somebody did. Login is empty for whoever has the server's files.
type Audit struct {
	ID        int64
	Login     string
	Surface   task.Surface
	Action    string
	Detail    string
	RunID     int64
	CreatedAt time.Time
}

// Audit adds to the audit log, together with the act itself.
func (tx *Tx) Audit(a Audit) error { return tx.save(&a) }

// Audit adds to the audit log.
func (s *Store) Audit(ctx context.Context, a Audit) error {
	return s.Write(ctx, func(tx *Tx) error { return tx.Audit(a) })
}

// Audits reads a page of the audit log, newest first.
func (q Queries) Audits(p Page) ([]*Audit, error) { return all[Audit](p.of(q.db)) }
