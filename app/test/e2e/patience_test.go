package e2e

import (
	"context"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"pilotfish/app/demo/fake/fakegithub"
	model "pilotfish/app/demo/fake/fakemodel"
	"pilotfish/app/store"
	"pilotfish/app/store/jobs"
	"pilotfish/app/task"
)

func TestARunThatCanNeverBePreparedFailsInTheEnd(t *testing.T) {
	t.Parallel()
	w := Start(t, Setup{})
	number := w.Issue("Unreachable")
	w.GitHub.SetFault(func(r fakegithub.Request) *fakegithub.Fault {
		if leased, _ := w.Read().LeasedRuns(); len(leased) > 0 && r.Method == http.MethodGet {
			return &fakegithub.Fault{Status: http.StatusBadGateway}
		}
		return nil
	})
	w.Repo.Comment(Writer, number, "@acme-coder go")
	w.AwaitStatus(number, "could not be prepared yet")

	// Two days of tries pass.
	id := w.Runs(number)[0].ID
	w.Await("the Run between tries", func() (aged bool) {
		w.Must(w.Server.Store.Write(t.Context(), func(tx *store.Tx) error {
			_, run, err := tx.LockRun(id)
			if aged = err == nil && run.State == task.Queued; !aged {
				return err
			}
			run.Attempt = 1439
			return tx.SaveRun(run)
		}))
		return aged
	})
	w.AwaitStatus(number, "The Run could not start")
	Equal(w, "state", w.Runs(number)[0].State, task.Failed)
	w.Contains(w.Status(number), "502")
}

func TestAPublishThatRunsOutOfTimeKeepsItsChange(t *testing.T) {
	t.Parallel()
	w := Start(t, Setup{})
	number := w.Issue("Slow")
	var tried atomic.Bool
	refusePulls := func(meanwhile func()) {
		w.GitHub.SetFault(func(r fakegithub.Request) *fakegithub.Fault {
			if r.Method != http.MethodPost || !strings.HasSuffix(r.Path, "/pulls") {
				return nil
			}
			meanwhile()
			return &fakegithub.Fault{Status: http.StatusBadGateway}
		})
	}
	refusePulls(func() { tried.Store(true) })
	w.Model.Script("", model.WriteFile("fix.txt", "fixed\n"), model.Say("Done."))
	w.Repo.Comment(Writer, number, "@acme-coder fix it")
	w.Await("the first try", tried.Load)

	// The test makes the next try itself, with seconds in place of the job's 40 minutes.
	w.Must(w.Server.Store.Jobs.Stop(t.Context()))
	change, err := w.Read().ChangeOf(w.Runs(number)[0].ID)
	w.Must(err)
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Second)
	defer cancel()
	refusePulls(func() { <-ctx.Done() })
	w.Must(w.Server.Publisher.Publish(ctx, jobs.PublishChange{ID: change.ID}, jobs.Try{Number: 2}))

	w.Stop()
	w.GitHub.SetFault(nil)
	w.Serve()
	w.Settle()
	w.Contains(w.Status(number), "Publishing failed", "retry")
	w.Comment(Writer, number, "@acme-coder retry")
	Equal(w, "the file", w.File(w.OnlyPull().HeadSHA, "fix.txt"), "fixed\n")
	Equal(w, "Runs", len(w.Runs(number)), 1)
}
