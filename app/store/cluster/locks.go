package cluster

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// ErrLocked is Exclusive's answer, under NoWaiting, while other work has the key.
var ErrLocked = errors.New("other work has the lock")

type noWaiting struct{}

// NoWaiting has Exclusive give ErrLocked where it would wait.
func NoWaiting(ctx context.Context) context.Context { return context.WithValue(ctx, noWaiting{}, true) }

// Exclusive runs work while no server runs other work under that key.
// It keeps neither a transaction nor a connection open, so work may call GitHub or Slack.
//
// A server that is cut off from PostgreSQL loses its locks. The context that work is given ends before that.
func (m *Member) Exclusive(ctx context.Context, key string, work func(context.Context) error) error {
	t, token := m.current(), rand.Text()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(t.alive, func() { cancel(errCutOff) })()
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := m.lock(t, key, token)
		if err != nil && (!errors.Is(err, ErrLocked) || ctx.Value(noWaiting{}) != nil) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithMaxElapsedTime(0), backoff.WithBackOff(&backoff.ExponentialBackOff{
		InitialInterval: 2 * time.Millisecond, Multiplier: 2, MaxInterval: 100 * time.Millisecond,
	}))
	if err != nil {
		return fmt.Errorf("taking the lock %q: %w", key, err)
	}
	defer m.unlock(t, key, token)
	return work(ctx)
}

func (m *Member) lock(t *term, key, token string) error {
	if t.alive.Err() != nil {
		return errCutOff
	} else if _, taken := m.locks.LoadOrStore(key, true); taken {
		return ErrLocked
	} else if m.pool == nil {
		return nil
	}
	// A caller that gave up in mid-statement could not know whether there is a row to delete.
	inserted, err := m.pool.Exec(t.alive, `INSERT INTO locks (key, server_id, hold) VALUES ($1, $2, $3)
		ON CONFLICT (key) DO UPDATE SET hold = $3 WHERE locks.server_id = $2`, key, t.id, token)
	if err != nil {
		m.unlock(t, key, token)
	} else if inserted.RowsAffected() == 0 {
		m.locks.Delete(key)
		return ErrLocked
	}
	return err
}

// unlock keeps trying until the term ends, which frees the lock too.
// Naming the token keeps a statement that arrives late from freeing the next lock.
func (m *Member) unlock(t *term, key, token string) {
	defer m.locks.Delete(key)
	for m.pool != nil && t.alive.Err() == nil {
		if _, err := m.pool.Exec(t.alive, "DELETE FROM locks WHERE key = $1 AND hold = $2", key, token); err == nil {
			return
		}
		pause(t.alive, 100*time.Millisecond)
	}
}

// Signal wakes everyone who is waiting.
type Signal struct {
	mu   sync.Mutex
	next chan struct{}
}

// Next is closed at the next Fire.
func (s *Signal) Next() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.next == nil {
		s.next = make(chan struct{})
	}
	return s.next
}

// Fire closes what Next has given out.
func (s *Signal) Fire() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.next != nil {
		close(s.next)
		s.next = nil
	}
}
