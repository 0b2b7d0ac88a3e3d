package store

import (
	"context"
	"crypto/rand"
	"sync"
	"time"
)

type locks struct {
	mu   sync.Mutex
	held map[string]chan struct{}
}

func (l *locks) acquire(ctx context.Context, key string) (release func(), err error) {
	for {
		l.mu.Lock()
		freed, taken := l.held[key]
		if !taken {
			if l.held == nil {
				l.held = map[string]chan struct{}{}
			}
			freed = make(chan struct{})
			l.held[key] = freed
			l.mu.Unlock()
			return func() {
				l.mu.Lock()
				defer l.mu.Unlock()
				delete(l.held, key)
				close(freed)
			}, nil
		}
		l.mu.Unlock()
		select {
		case <-freed:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// Exclusive runs work while no server runs other work under that key.
// It holds neither a transaction nor a connection, so work may call GitHub or Slack.
//
// A server that is cut off from PostgreSQL loses its locks. A job's context ends before that,
// so work that belongs to a job cannot go on beside the next holder's.
func (s *Store) Exclusive(ctx context.Context, key string, work func() error) error {
	return s.exclusive(ctx, key, func(context.Context) error { return work() })
}

// exclusive gives work a context that ends before the lock can pass to another server.
func (s *Store) exclusive(ctx context.Context, key string, work func(context.Context) error) error {
	release, err := s.locks.acquire(ctx, key)
	if err != nil {
		return err
	}
	defer release()
	if !s.postgres() {
		return work(ctx)
	}
	t, hold := s.presence.current(), rand.Text()
	if t.alive.Err() != nil {
		return errCutOff
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(t.alive, func() { cancel(errCutOff) })()
	defer s.unlock(t, key, hold)
	for wait := 2 * time.Millisecond; ctx.Err() == nil; wait = min(2*wait, 100*time.Millisecond) {
		// A caller that gave up in mid-statement could not know whether there is a row to delete.
		taken, err := s.pool.Exec(t.alive, `INSERT INTO locks (key, server_id, hold) VALUES ($1, $2, $3)
			ON CONFLICT (key) DO UPDATE SET hold = $3 WHERE locks.server_id = $2`, key, t.id, hold)
		if err != nil {
			return err
		}
		if taken.RowsAffected() == 1 {
			return work(ctx)
		}
		pause(ctx, wait)
	}
	return context.Cause(ctx)
}

// unlock keeps trying until the term ends, which frees the lock too.
// Naming the hold keeps a statement that arrives late from freeing the next one.
func (s *Store) unlock(t *term, key, hold string) {
	for t.alive.Err() == nil {
		if _, err := s.pool.Exec(t.alive, "DELETE FROM locks WHERE key = $1 AND hold = $2", key, hold); err == nil {
			return
		}
		pause(t.alive, 100*time.Millisecond)
	}
}

// signal wakes everyone who is waiting.
type signal struct {
	mu   sync.Mutex
	next chan struct{}
}

func (s *signal) wait() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.next == nil {
		s.next = make(chan struct{})
	}
	return s.next
}

func (s *signal) fire() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.next != nil {
		close(s.next)
		s.next = nil
	}
}

// Changed is closed when a Run next becomes ready or changes state, on any server. Take it before looking.
func (s *Store) Changed() <-chan struct{} { return s.wake.wait() }
