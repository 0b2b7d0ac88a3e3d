package store

import (
	"context"
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/riverqueue/river"

	"pilotfish/app/test/testenv"
)

func TestCopyKeepsJobsAndIDsOrNothing(t *testing.T) {
	t.Parallel()
	o := options(t, testenv.Postgres(t))
	source := open(t, Options{Dir: o.Dir, Log: o.Log})
	tried := make(chan bool, 2)
	Work(source, func(_ context.Context, _ ReportRun, try Try) error {
		if try.Number == 1 {
			return errors.New("not yet")
		}
		tried <- true
		return Later(time.Now().Add(time.Hour))
	})
	check(t, source.Enqueue(t.Context(), ReportRun{ID: 7}))
	check(t, source.StartJobs(t.Context()))
	receive(t, "a second try", tried)
	check(t, source.StopJobs(t.Context()))
	_, err := source.jobs.Insert(t.Context(), ReportHome{User: "é"}, &river.InsertOpts{UniqueOpts: river.UniqueOpts{ByArgs: true}})
	check(t, err)
	check(t, source.SaveRevision(t.Context(), &Revision{ID: 41, Sealed: []byte{0}}))
	check(t, source.writer.Exec("DELETE FROM revisions; INSERT INTO secrets VALUES ('empty', x'', 'not a time')").Error)

	if _, err := Copy(t.Context(), o); err == nil || !strings.Contains(err.Error(), "nothing was copied, because of the table secrets") {
		t.Fatalf("got %v", err)
	}
	// This copy would be refused if the one before had left a row.
	check(t, source.writer.Exec("UPDATE secrets SET updated_at = ?", Now()).Error)
	_, err = Copy(t.Context(), o)
	check(t, err)

	target := open(t, o)
	for id := int64(1); id <= 2; id++ {
		want, err := source.jobs.JobGet(t.Context(), id)
		check(t, err)
		got, err := target.jobs.JobGet(t.Context(), id)
		check(t, err)
		if got.State != want.State || got.Attempt != want.Attempt || !got.ScheduledAt.Equal(want.ScheduledAt) || len(got.Errors) != len(want.Errors) ||
			!reflect.DeepEqual(got.UniqueStates, want.UniqueStates) || strings.ReplaceAll(string(got.EncodedArgs), " ", "") != string(want.EncodedArgs) {
			t.Errorf("got  %+v\nwant %+v", got, want)
		}
	}
	next := &Revision{Sealed: []byte{0}}
	check(t, target.SaveRevision(t.Context(), next))
	if next.ID != 42 {
		t.Errorf("the next id is %d", next.ID)
	}
	if target.writer.Exec("INSERT INTO briefs (run_id, brief) VALUES (1, '')").Error == nil {
		t.Error("the foreign keys are gone")
	}
}

func TestCopyLeavesAnotherProgramsDatabaseAlone(t *testing.T) {
	t.Parallel()
	o := options(t, testenv.Postgres(t))
	open(t, Options{Dir: o.Dir, Log: o.Log})
	target := newStore(o)
	t.Cleanup(target.Close)
	check(t, target.openPostgres(t.Context(), o.URL, "the URL"))
	check(t, target.writer.Exec("CREATE TABLE orders AS SELECT 1").Error)
	if _, err := Copy(t.Context(), o); err == nil || !strings.Contains(err.Error(), "already has data, in the table orders") {
		t.Fatalf("got %v", err)
	}
	if target.writer.Migrator().HasTable("tasks") {
		t.Error("it was migrated")
	}
}
