package jobs

// This file has all that needs more than River's public API: its driver interface, its tables and its
// notifications. Its tests fail when River changes one of those.

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"log/slog"
	"sync"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"
	"github.com/riverqueue/river/rivertype"

	"pilotfish/app/store/cluster"
)

// Table is the one of River's tables that has data worth keeping. The others share TablePrefix with it,
// and VersionTable is filled by a migration.
const Table, TablePrefix, VersionTable = "river_job", "river_", "river_migration"

// Migrate makes or updates River's tables. pool is nil on SQLite.
func Migrate(ctx context.Context, db *sql.DB, pool *pgxpool.Pool) error {
	migrator, err := rivermigrate.New(driver(db, pool, new(news)), &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err == nil {
		_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	}
	return err
}

// Pending counts the jobs that are running or due, or will be tried again.
func (q *Queue) Pending(ctx context.Context) (n int64, err error) {
	now := "now()"
	if q.pool == nil {
		now = "datetime('now', 'subsec')"
	}
	// River makes a job available some seconds early, and an edit that is booked for later is not worth a wait.
	err = q.db.QueryRowContext(ctx, `SELECT count(*) FROM river_job WHERE state IN ('available', 'running', 'retryable')
		AND (kind <> 'report_progress' OR scheduled_at <= `+now+")").Scan(&n)
	return n, err
}

// snoozes is how often a job has been put off.
func snoozes(job *rivertype.JobRow) int {
	var metadata struct{ Snoozes int }
	_ = json.Unmarshal(job.Metadata, &metadata)
	return metadata.Snoozes
}

// takeOver frees the jobs and leadership of servers that are gone. River itself would wait out each job's timeout.
func (q *Queue) takeOver(ctx context.Context) error {
	if q.pool == nil {
		// One server owns a SQLite file, so whatever is taken was taken by one that crashed.
		_, err := q.db.ExecContext(ctx, "UPDATE river_job SET state = 'available' WHERE state = 'running'; DELETE FROM river_leader")
		return err
	}
	q.member.Sweep(freeAbandoned)
	return nil
}

// The notification is River's own for a leader that resigns. It starts an election at once.
const freeAbandoned = `
UPDATE river_job SET state = 'available' WHERE id IN (
	SELECT id FROM river_job WHERE state = 'running' AND NOT EXISTS (
		SELECT FROM servers WHERE client = attempted_by[cardinality(attempted_by)] AND joined_at <= attempted_at)
	FOR UPDATE SKIP LOCKED);
WITH gone AS (DELETE FROM river_leader WHERE leader_id NOT IN (SELECT client FROM servers) RETURNING leader_id)
SELECT pg_notify(current_schema() || '.river_leadership', json_build_object('leader_id', leader_id, 'action', 'resigned')::text) FROM gone`

func driver(db *sql.DB, pool *pgxpool.Pool, n *news) riverdriver.Driver[*sql.Tx] {
	if pool != nil {
		return riverdatabasesql.NewWithPgxListener(db, pool)
	}
	return promptDriver{riversqlite.New(db), n}
}

// news names the queues with jobs that River has not heard of.
type news struct {
	queues sync.Map
	signal cluster.Signal
}

// Announce tells River of a Batch as soon as it is committed. The SQLite driver would look for news every 50 ms,
// on the one connection that writes. A job that another process adds is found at the queue's next poll.
func (q *Queue) Announce(b *Batch) {
	for _, job := range b.jobs {
		q.news.queues.Store(job.InsertOpts.Queue, true)
	}
	q.news.signal.Fire()
}

type promptDriver struct {
	riverdriver.Driver[*sql.Tx]
	news *news
}

func (d promptDriver) GetListener(params *riverdriver.GetListenenerParams) riverdriver.Listener {
	return promptListener{d.Driver.GetListener(params), d.news}
}

type promptListener struct {
	riverdriver.Listener
	news *news
}

func (l promptListener) WaitForNotification(ctx context.Context) (*riverdriver.Notification, error) {
	for ctx.Err() == nil {
		announced := l.news.signal.Next()
		for queue := range l.news.queues.Range {
			l.news.queues.Delete(queue)
			return &riverdriver.Notification{Topic: "river_insert", Payload: fmt.Sprintf(`{"queue":%q}`, queue)}, nil
		}
		select {
		case <-announced:
		case <-ctx.Done():
		}
	}
	return nil, ctx.Err()
}
