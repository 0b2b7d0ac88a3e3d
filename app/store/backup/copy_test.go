package backup

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"

	"pilotfish/app/store"
	"pilotfish/app/store/jobs"
	"pilotfish/app/test/testenv"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func execute(t *testing.T, db *sql.DB, statement string, args ...any) {
	t.Helper()
	_, err := db.Exec(statement, args...)
	check(t, err)
}

// databases gives a SQLite store, and plain connections to it and to an empty PostgreSQL database.
func databases(t *testing.T) (o store.Options, source *store.Store, from, to *sql.DB) {
	t.Parallel()
	o = store.Options{URL: testenv.Postgres(t), Dir: t.TempDir() + "/data #1? 100%", Log: slog.New(slog.DiscardHandler)}
	source, err := store.Open(t.Context(), store.Options{Dir: o.Dir, Log: o.Log})
	check(t, err)
	from, err = openSQLite(o.Dir)
	check(t, err)
	to, err = sql.Open("pgx", o.URL)
	check(t, err)
	t.Cleanup(func() { _, _ = from.Close(), to.Close(); source.Close() })
	return o, source, from, to
}

func TestCopyKeepsJobsAndIDsOrNothing(t *testing.T) {
	o, source, from, to := databases(t)
	tried := make(chan bool, 2)
	jobs.Work(source.Jobs, func(_ context.Context, _ jobs.ReportRun, try jobs.Try) error {
		if try.Number == 1 {
			return errors.New("not yet")
		}
		tried <- true
		return jobs.NotYet(time.Hour)
	})
	check(t, source.Enqueue(t.Context(), jobs.ReportRun{ID: 7}))
	check(t, source.Jobs.Start(t.Context()))
	select {
	case <-tried:
	case <-time.After(time.Minute):
		t.Fatal("no second try")
	}
	check(t, source.Jobs.Stop(t.Context()))
	before, err := river.NewClient(riversqlite.New(from), &river.Config{})
	check(t, err)
	_, err = before.Insert(t.Context(), jobs.ReportHome{User: "é"}, &river.InsertOpts{UniqueOpts: river.UniqueOpts{ByArgs: true}})
	check(t, err)
	execute(t, from, "INSERT INTO revisions VALUES (41, '', x'00', ?)", store.Now())
	execute(t, from, "DELETE FROM revisions; INSERT INTO secrets VALUES ('empty', x'', 'not a time')")

	if _, err := Copy(t.Context(), o); err == nil || !strings.Contains(err.Error(), "nothing was copied, because of the table secrets") {
		t.Fatalf("got %v", err)
	}
	// This copy would be refused if the one before had left a row.
	execute(t, from, "UPDATE secrets SET updated_at = ?", store.Now())
	_, err = Copy(t.Context(), o)
	check(t, err)

	after, err := river.NewClient(riverdatabasesql.New(to), &river.Config{})
	check(t, err)
	for id := int64(1); id <= 2; id++ {
		want, err := before.JobGet(t.Context(), id)
		check(t, err)
		got, err := after.JobGet(t.Context(), id)
		check(t, err)
		if got.State != want.State || got.Attempt != want.Attempt || !got.ScheduledAt.Equal(want.ScheduledAt) || len(got.Errors) != len(want.Errors) ||
			!reflect.DeepEqual(got.UniqueStates, want.UniqueStates) || strings.ReplaceAll(string(got.EncodedArgs), " ", "") != string(want.EncodedArgs) {
			t.Errorf("got  %+v\nwant %+v", got, want)
		}
	}
	var next int64
	check(t, to.QueryRow("INSERT INTO revisions (digest, sealed, created_at) VALUES ('', '', now()) RETURNING id").Scan(&next))
	if next != 42 {
		t.Errorf("the next id is %d", next)
	}
	if _, err := to.Exec("INSERT INTO briefs (run_id, brief) VALUES (1, '')"); err == nil {
		t.Error("the foreign keys are gone")
	}
}

func TestCopyLeavesAnotherProgramsDatabaseAlone(t *testing.T) {
	o, _, _, to := databases(t)
	execute(t, to, "CREATE TABLE orders AS SELECT 1")
	if _, err := Copy(t.Context(), o); err == nil || !strings.Contains(err.Error(), "already has data, in the table orders") {
		t.Fatalf("got %v", err)
	}
	if _, err := to.Exec("SELECT FROM tasks"); err == nil {
		t.Error("it was migrated")
	}
}
