package store

import (
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
)

// A server stops its work before the others may take it over. Each side needs only its own clock for that.
const (
	renewEvery   = time.Second
	trustFor     = 5 * time.Second
	presentFor   = 7 * time.Second
	changedTopic = "pilotfish_changed"
)

var errCutOff = errors.New("this server lost touch with PostgreSQL, so others may have taken over its work")

// term is one unbroken stay of this server in the servers table. Locks belong to a term, not to a
// connection: the end of a connection would free a lock before its holder could know.
type term struct {
	id string
	// alive ends, by lapse, when the term has not been renewed for trustFor.
	alive context.Context
	end   context.CancelFunc
	lapse *time.Timer
}

// presence keeps this server in the servers table, and hears of other servers' changes, on one connection.
type presence struct {
	store  *Store
	config *pgx.ConnConfig
	conn   *pgx.Conn

	mu   sync.Mutex
	term *term
}

func (s *Store) join(ctx context.Context) error {
	p := &presence{store: s, config: s.pool.Config().ConnConfig}
	if err := p.renew(ctx); err != nil {
		p.disconnect()
		return err
	}
	ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
	var kept sync.WaitGroup
	kept.Go(func() { p.keep(ctx) })
	s.presence = p
	s.closers = append(s.closers, func() {
		stop()
		kept.Wait()
		p.leave()
	})
	return nil
}

func (p *presence) current() *term {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.term
}

func (p *presence) keep(ctx context.Context) {
	for failing := false; ctx.Err() == nil; {
		p.hear(ctx)
		err := p.renew(ctx)
		if err != nil {
			p.disconnect()
			if !failing && ctx.Err() == nil {
				p.store.log.Warn("lost touch with PostgreSQL; trying again", "error", err)
			}
		}
		failing = err != nil
	}
}

// hear passes on other servers' changes until the next renewal is due.
func (p *presence) hear(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, renewEvery)
	defer cancel()
	if p.conn == nil {
		<-ctx.Done()
		return
	}
	for {
		note, err := p.conn.WaitForNotification(ctx)
		if err != nil {
			return
		}
		if note.Payload != p.store.id {
			p.store.wake.fire()
		}
	}
}

func (p *presence) renew(ctx context.Context) (err error) {
	ctx, cancel := context.WithTimeout(ctx, trustFor)
	defer cancel()
	if p.conn == nil || p.conn.IsClosed() {
		if p.conn, err = pgx.ConnectConfig(ctx, p.config); err != nil {
			return err
		}
		if _, err := p.conn.Exec(ctx, "LISTEN "+changedTopic); err != nil {
			return err
		}
		// Changes made meanwhile were announced to nobody.
		p.store.wake.fire()
	}
	trusted := time.Now().Add(trustFor)
	if t := p.current(); t != nil && t.alive.Err() == nil {
		renewed, err := p.conn.Exec(ctx, "UPDATE servers SET expires_at = now() + $2 WHERE id = $1", t.id, presentFor)
		if err != nil {
			return err
		}
		if renewed.RowsAffected() == 1 && t.lapse.Reset(time.Until(trusted)) {
			return nil
		}
		t.end()
	}
	t := &term{id: rand.Text()}
	_, err = p.conn.Exec(ctx, "INSERT INTO servers (id, client, joined_at, expires_at) VALUES ($1, $2, now(), now() + $3)", t.id, p.store.id, presentFor)
	if err != nil {
		return err
	}
	t.alive, t.end = context.WithCancel(context.Background())
	t.lapse = time.AfterFunc(time.Until(trusted), t.end)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.term = t
	return nil
}

func (p *presence) disconnect() {
	if p.conn != nil {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		_ = p.conn.Close(ctx)
		p.conn = nil
	}
}

// leave spares the other servers the wait for this one's term to expire.
func (p *presence) leave() {
	p.disconnect()
	t := p.current()
	t.lapse.Stop()
	t.end()
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_, _ = p.store.pool.Exec(ctx, "DELETE FROM servers WHERE id = $1", t.id)
}

// takeOver frees the locks, jobs and leadership of servers that are gone, until the store closes.
func (s *Store) takeOver(ctx context.Context) error {
	if !s.postgres() {
		// One server owns a SQLite file, so whatever is held was held by one that crashed.
		return s.writer.WithContext(ctx).Exec("UPDATE river_job SET state = 'available' WHERE state = 'running'; DELETE FROM river_leader").Error
	}
	ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
	var swept sync.WaitGroup
	swept.Go(func() {
		for ctx.Err() == nil {
			// An outage is logged by presence, and the next round makes up for this one.
			_, _ = s.pool.Exec(ctx, freeAbandoned)
			pause(ctx, renewEvery)
		}
	})
	s.closers = append(s.closers, func() {
		stop()
		swept.Wait()
	})
	return nil
}

// The notification is River's own for a leader that resigns. It starts an election at once.
const freeAbandoned = `
DELETE FROM servers WHERE id IN (SELECT id FROM servers WHERE expires_at < now() FOR UPDATE SKIP LOCKED);
UPDATE river_job SET state = 'available' WHERE id IN (
	SELECT id FROM river_job WHERE state = 'running' AND NOT EXISTS (
		SELECT FROM servers WHERE client = attempted_by[cardinality(attempted_by)] AND joined_at <= attempted_at)
	FOR UPDATE SKIP LOCKED);
WITH gone AS (DELETE FROM river_leader WHERE leader_id NOT IN (SELECT client FROM servers) RETURNING leader_id)
SELECT pg_notify(current_schema() || '.river_leadership', json_build_object('leader_id', leader_id, 'action', 'resigned')::text) FROM gone`

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}
