package lifecycle

import (
	"slices"
	"strings"
	"testing"
	"time"

	"pilotfish/app/demo/fake/fakegithub"
	model "pilotfish/app/demo/fake/fakemodel"
	"pilotfish/app/store"
	"pilotfish/app/task"
	"pilotfish/app/test/e2e"
)

func TestEventsBehindASlowPushKeepTheirOrder(t *testing.T) {
	w := start(t, e2e.Setup{})
	number, push := w.Issue("Order"), w.Gate()
	w.GitHub.SetFault(func(r fakegithub.Request) *fakegithub.Fault {
		if strings.HasSuffix(r.Path, "/git-receive-pack") {
			push.Hold(t.Context())
		}
		return nil
	})
	w.Model.Script("fix it", model.WriteFile("fix.txt", "fixed"))
	w.Model.Script("closing", model.Say("Done."))
	w.Repo.Comment(e2e.Writer, number, "@acme-coder fix it")
	push.Reached()
	w.Repo.Comment(e2e.Writer, number, "@acme-coder before closing")
	w.Await("the second Run", func() bool { return len(w.Runs(number)) == 2 })

	waiting := func(n int) {
		w.Await("the event", func() bool {
			deliveries, err := w.Read().RecentDeliveries(10)
			w.Must(err)
			return len(slices.DeleteFunc(deliveries, func(d *store.Delivery) bool { return d.Outcome != "" })) == n
		})
	}
	w.Repo.CloseIssue(e2e.Writer, number, fakegithub.NotPlanned)
	waiting(1)
	w.GitHub.Advance(time.Minute)
	w.Repo.Comment(e2e.Writer, number, "@acme-coder after closing")
	waiting(2)
	push.Open()
	w.Settle()
	runs := w.Runs(number)
	if len(runs) != 3 || runs[1].State != task.Canceled || runs[2].State != task.Completed {
		t.Errorf("there are %d Runs, and the one from before the closing is %s", len(runs), runs[1].State)
	}
}

func TestAPersonsDraftStaysADraft(t *testing.T) {
	w := start(t, e2e.Setup{})
	number, pull := w.Fix()
	w.Comment(e2e.Writer, pull.Number, "@acme-coder approve "+pull.HeadSHA)
	w.Repo.SetDraft(e2e.Writer, pull.Number, true)
	w.Ask(number, "change the workflow", model.WriteFile(".github/workflows/ci.yml", "on: push"))
	w.Contains(w.Status(number), "approve push")
	equal(w, "draft", w.OnlyPull().Draft, true)
}
