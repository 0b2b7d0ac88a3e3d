package store

import (
	"context"
	"time"

	"gorm.io/gorm/clause"

	"pilotfish/app/task"
)

// Secret is a stored secret, encrypted with a key that the database never sees.
type Secret struct {
	Name      string `gorm:"primaryKey"`
	Sealed    []byte
	UpdatedAt time.Time
}

// Secrets lists the stored secrets by name.
func (q Queries) Secrets() ([]*Secret, error) { return all[Secret](q.db.Order("name")) }

// SaveSecret stores or replaces a secret.
func (tx *Tx) SaveSecret(secret *Secret) error {
	if err := tx.Audit(Audit{Action: "set secret", Detail: secret.Name}); err != nil {
		return err
	}
	return tx.db.Clauses(clause.OnConflict{UpdateAll: true}).Create(secret).Error
}

// DeleteSecret reports whether there was one.
func (s *Store) DeleteSecret(ctx context.Context, name string) (deleted bool, err error) {
	err = s.Write(ctx, func(tx *Tx) error {
		result := tx.db.Where("name = ?", name).Delete(&Secret{})
		if deleted = result.RowsAffected > 0; deleted {
			return tx.Audit(Audit{Action: "delete secret", Detail: name})
		}
		return result.Error
	})
	return deleted, err
}

// Revision is the configuration that all servers follow. It is encrypted, since it may spell secrets out.
type Revision struct {
	ID     int64
	Digest string
	Sealed []byte
	// CreatedAt is when its files were edited, which may be long before a server started with them.
	CreatedAt time.Time
}

// RevisionAfter is the newest Revision if it is newer than the one with that id, or else nil.
func (q Queries) RevisionAfter(id int64) (*Revision, error) {
	return first[Revision](q.db.Where("id > ?", id).Order("id DESC"))
}

// SaveRevision puts a Revision in force. Runs keep their own copy of their Agent, so older ones go.
func (s *Store) SaveRevision(ctx context.Context, r *Revision) error {
	return s.Write(ctx, func(tx *Tx) error {
		if err := tx.Serialize("revision"); err != nil {
			return err
		}
		if err := tx.save(r); err != nil {
			return err
		}
		if err := tx.Audit(Audit{Action: "load configuration", Detail: task.Shorten(r.Digest, 12)}); err != nil {
			return err
		}
		return tx.db.Where("id < ?", r.ID).Delete(&Revision{}).Error
	})
}
