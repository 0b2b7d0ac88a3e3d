package e2e

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"pilotfish/app/fake/fakegithub"
	model "pilotfish/app/fake/fakemodel"
	"pilotfish/app/fake/fakeslack"
	"pilotfish/app/task"
)

func TestALateStopSparesNewerWork(t *testing.T) {
	t.Parallel()
	w := Start(t, Setup{})
	number, gate := w.Issue("Late"), w.Gate()
	w.Settle()
	w.GitHub.SetWebhookURL(w.Server.URL() + "/nowhere")
	w.Comment(Writer, number, "@acme-coder stop")
	deliveries := w.GitHub.Deliveries()
	w.GitHub.SetWebhookURL(w.Server.URL() + "/webhooks/github")
	w.GitHub.Advance(10 * time.Second)
	w.Model.Script("go on", model.Say("Done.").After(gate.Hold))
	w.Repo.Comment(Writer, number, "@acme-coder go on")
	gate.Reached()
	w.GitHub.Redeliver(deliveries[len(deliveries)-1].GUID)
	w.Digest()
	gate.Open()
	w.Settle()
	Equal(w, "the Run", w.Runs(number)[0].State, task.Completed)
	w.Contains(w.LastReply(number), "arrived only now")
}

func TestAStopWaitsForTheRequestThatItOvertook(t *testing.T) {
	t.Parallel()
	w := Start(t, Setup{})
	number := w.Issue("Early")
	w.Settle()
	var down atomic.Bool
	var asked atomic.Int32
	down.Store(true)
	w.GitHub.SetFault(func(r fakegithub.Request) *fakegithub.Fault {
		if strings.Contains(r.Path, "/"+Colleague+"/permission") {
			asked.Add(1)
		}
		if down.Load() && r.Method == http.MethodGet && strings.HasSuffix(r.Path, "/comments") {
			return &fakegithub.Fault{Status: http.StatusBadGateway}
		}
		return nil
	})
	w.Model.Script("", model.Say("Done.").After(w.Gate().Hold))
	w.Repo.Comment(Writer, number, "@acme-coder go")
	w.Must(w.GitHub.Flush(t.Context()))
	w.Repo.Comment(Colleague, number, "@acme-coder stop")
	w.Await("the stop to be tried", func() bool { return asked.Load() > 0 })
	down.Store(false)
	w.Settle()
	Equal(w, "the Run", w.Runs(number)[0].State, task.Canceled)
}

func TestWorkWaitsWhileTheAppIDIsWrong(t *testing.T) {
	t.Parallel()
	w := Start(t, Setup{})
	number, gate := w.Issue("Unknown App"), w.Gate()
	w.Model.Script("", model.Say("Still here.").After(gate.Hold))
	w.Repo.Comment(Writer, number, "@acme-coder go")
	gate.Reached()
	w.GitHub.SetFault(func(r fakegithub.Request) *fakegithub.Fault {
		if strings.HasPrefix(r.Path, "/app/") {
			return &fakegithub.Fault{Status: http.StatusNotFound, Message: "Integration not found"}
		}
		return nil
	})
	w.GitHub.ExpireTokens()
	gate.Open()
	w.Await("the comment to fail", func() bool { return strings.Contains(w.Log(), "github.app_id") })
	w.GitHub.SetFault(nil)
	w.Settle()
	w.Contains(w.Status(number), "Still here.")
}

func TestACardWaitsForAGoodSlackToken(t *testing.T) {
	t.Parallel()
	w := Start(t, Setup{})
	w.Slack.SetFault(func(fakeslack.Call) fakeslack.Fault { return fakeslack.Fault{Code: "token_revoked"} })
	number := w.Issue("Revoked")
	w.Model.Script("", model.Say("Answered."))
	w.Repo.Comment(Writer, number, "@acme-coder explain")
	w.Await("a notice on GitHub", func() bool { return len(w.BotComments(number, "notice")) == 1 })
	w.Slack.SetFault(nil)
	w.Settle()
	Equal(w, "recipient", w.Card().To, WriterSlack)
}

func TestAMergeThatFailsIsNotCalledMerged(t *testing.T) {
	t.Parallel()
	w := Start(t, Setup{Agent: "allow: {merge: true}"})
	_, pull := w.Fix()
	w.GitHub.SetFault(func(r fakegithub.Request) *fakegithub.Fault {
		if strings.HasSuffix(r.Path, "/merge") {
			return &fakegithub.Fault{Status: http.StatusNotFound}
		}
		return nil
	})
	w.Click(WriterSlack, w.Card(), "approve_merge")
	w.Contains(w.LastReply(pull.Number), "could not be changed", "!It is merged")
}

func TestMergedRequestsAndCommandsCountAsAFlood(t *testing.T) {
	t.Parallel()
	w := Start(t, Setup{Server: "requests_per_hour: 4"})
	number, gate := w.Issue("Flood"), w.Gate()
	w.Model.Script("", model.Say("Done.").After(gate.Hold))
	w.Repo.Comment(Writer, number, "@acme-coder go")
	gate.Reached()
	for _, text := range []string{"first", "second", "help", "third", "help", "status", "retry"} {
		w.Repo.Comment(Writer, number, "@acme-coder "+text)
		w.Digest()
	}
	w.Contains(w.Runs(number)[1].Request, "first", "second", "!third")
	Equal(w, "replies", [3]int{len(w.BotComments(number, "told")), len(w.BotComments(number, "refusal")), len(w.BotComments(number, "flood"))}, [3]int{1, 0, 1})
	w.Comment(Writer, number, "@acme-coder stop")
	Equal(w, "the Run", w.Runs(number)[0].State, task.Canceled)
}
