package store

import (
	"context"
	"time"

	"pilotfish/app/clients/api"
)

// APIToken lets a program act as a person.
type APIToken struct {
	ID int64
	// Digest is all that is kept of the secret.
	Digest string
	Name   string
	// Login and Repositories are in lower case. With no Repositories, the person's access is the only limit.
	Login        string
	Scopes       []api.Scope `gorm:"serializer:json"`
	Repositories []string    `gorm:"serializer:json"`
	CreatedAt    time.Time
	// These are zero for never.
	ExpiresAt, RevokedAt, UsedAt time.Time
}

// APITokens lists all of them, oldest first.
func (q Queries) APITokens() ([]*APIToken, error) { return all[APIToken](q.db.Order("id")) }

// APIToken reads one.
func (q Queries) APIToken(id int64) (*APIToken, error) { return get[APIToken](q.db, id) }

// APITokenWith returns nil when none has that Digest.
func (q Queries) APITokenWith(digest string) (*APIToken, error) {
	return first[APIToken](q.db.Where("digest = ?", digest))
}

// SaveAPIToken stores one.
func (tx *Tx) SaveAPIToken(t *APIToken) error { return tx.save(t) }

// NoteAPITokenUse writes only UsedAt, so that it cannot undo a revocation.
func (s *Store) NoteAPITokenUse(ctx context.Context, id int64) error {
	return s.writeUnsynced(ctx, func(tx *Tx) error { return tx.db.Model(&APIToken{ID: id}).Update("used_at", Now()).Error })
}

// KeyedRequest is a request that came with an idempotency key.
type KeyedRequest struct {
	// Key is a hash of the token's owner and their key.
	Key string `gorm:"primaryKey"`
	// Fingerprint tells this request from another. It is encrypted, since a short secret input could be guessed from a hash.
	Fingerprint []byte
	// Act is the key under which the step counts it once.
	Act string
	// RunID is zero until the request has been answered.
	RunID     int64
	CreatedAt time.Time
}

// Reserve stores a KeyedRequest and returns nil, or else returns the one that has its Key. It forgets those made before since.
func (s *Store) Reserve(ctx context.Context, r *KeyedRequest, since time.Time) (earlier *KeyedRequest, err error) {
	err = s.Write(ctx, func(tx *Tx) error {
		if err := tx.db.Where("created_at < ?", since).Delete(&KeyedRequest{}).Error; err != nil {
			return err
		}
		if earlier, err = first[KeyedRequest](tx.db.Where("key = ?", r.Key)); earlier != nil || err != nil {
			return err
		}
		return tx.db.Create(r).Error
	})
	return earlier, err
}

// AnswerRequest records the Run that a KeyedRequest was answered with.
func (tx *Tx) AnswerRequest(key string, runID int64) error {
	return tx.db.Model(&KeyedRequest{}).Where("key = ?", key).Update("run_id", runID).Error
}

// ForgetRequest frees a key.
func (s *Store) ForgetRequest(ctx context.Context, key string) error {
	return s.Write(ctx, func(tx *Tx) error { return tx.db.Where("key = ?", key).Delete(&KeyedRequest{}).Error })
}
