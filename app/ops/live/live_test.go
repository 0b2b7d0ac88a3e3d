package live_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"pilotfish/app/demo/fake/fakegithub"
	"pilotfish/app/demo/fake/fakeslack"
	"pilotfish/app/ops/doctor"
	"pilotfish/app/ops/live"
	"pilotfish/app/store"
	"pilotfish/app/task"
	"pilotfish/app/test/e2e"
	"pilotfish/app/test/testenv"
)

func TestMain(m *testing.M) {
	e2e.Init()
	m.Run()
}

// trial is one live check. after has what to do when a step has passed, with the check standing still.
type trial struct {
	live.Options
	after map[string]func()
	ctx   context.Context
}

// run gives the plan and the steps, as text.
func (tr trial) run(w *e2e.World) string {
	var out strings.Builder
	o := tr.Options
	o.ConfigPath = w.ConfigPath()
	if o.Repository == "" {
		o.Repository = w.Repo.Name
	}
	if o.Limit == 0 {
		o.Limit = live.Limit
	}
	if tr.ctx == nil {
		tr.ctx = w.T.Context()
	}
	o.Agree = func(plan string) error {
		fmt.Fprintln(&out, plan)
		return nil
	}
	o.Report = func(s live.Step) {
		fmt.Fprintf(&out, "%s %s: %s [%s]\n", s.Status, s.Name, s.Detail, s.Fix)
		if act := tr.after[s.Name]; act != nil && s.Status == doctor.Passed {
			act()
		}
	}
	w.Must(live.Run(tr.ctx, o))
	w.T.Log(out.String())
	return out.String()
}

func start(t *testing.T, setup e2e.Setup) *e2e.World {
	t.Parallel()
	setup.More += "admins: [" + e2e.Writer + "]\n"
	return e2e.Start(t, setup)
}

func nothingLeft(w *e2e.World) {
	w.T.Helper()
	for _, issue := range w.Repo.Issues() {
		e2e.Equal(w, "the issue is open", issue.Open, false)
	}
	for _, pull := range w.Repo.Pulls() {
		e2e.Equal(w, "the pull request is open", pull.Open, false)
	}
	e2e.Equal(w, "branches", len(w.Repo.Branches()), 1)
	for _, message := range w.Slack.Messages() {
		for _, button := range message.Buttons() {
			e2e.Equal(w, fmt.Sprint("a button that decides, ", button), button.URL == "", false)
		}
	}
	open, err := w.Read().OpenTasks()
	w.Must(err)
	e2e.Equal(w, "open Tasks", len(open), 0)
	e2e.Equal(w, "model calls", len(w.Model.Requests()), 0)
}

func TestAScriptedChangeGoesAllTheWayWhateverTheAgentsRules(t *testing.T) {
	t.Parallel()
	testenv.Databases(t, func(t *testing.T, url string) {
		w := e2e.Start(t, e2e.Setup{
			CLI: "claude", Database: url, More: "admins: [" + e2e.Writer + "]\n", Space: "protected_paths: ['*.txt']",
			Repo: fakegithub.RepoOptions{Files: map[string]string{".gitignore": "*.txt\n"}},
			Agent: "publish: hold, reviewers: [" + e2e.Colleague + "], second_person: true, setup: ['false'], checks: ['false'], " +
				"inputs: [{name: ticket, required: true}], limits: {daily_tokens: 1}",
		})
		w.Must(w.Server.Store.Write(t.Context(), func(tx *store.Tx) error {
			spent := &task.Run{Agent: "acme-coder"}
			usage := spent.Usage
			usage.InputTokens = 5
			return tx.Charge(spent, usage, store.Now())
		}))
		out := trial{Options: live.Options{Agent: "acme-coder"}, after: map[string]func(){"Slack card": func() {
			pull := w.OnlyPull()
			e2e.Equal(w, "file", w.File(pull.HeadSHA, task.LiveFile), "Pilotfish live check, Run 1\n")
			commits, err := w.Repo.Log(pull.HeadSHA)
			w.Must(err)
			w.Contains(fmt.Sprint(commits), "[skip ci]")
			w.Settle()
		}}}.run(w)
		w.Contains(out, "!FAIL", "!\nskip ", "would be held", "ok webhook", "sandbox: bubblewrap", "ok push: pilotfish/1-pilotfish-live-check at",
			"ok pull request", "ok status comment", "ok Slack card: sent to octocat", "deleted pilotfish/1-", "no buttons left")
		nothingLeft(w)
		w.Settle()
		e2e.Equal(w, "Runs", len(w.Runs(1)), 1)
		e2e.Equal(w, "checks", len(w.Runs(1)[0].Checks), 0)
		e2e.Equal(w, "Slack messages", len(w.Slack.Messages()), 1)
		e2e.Equal(w, "comments", len(w.Repo.Comments(1))+len(w.Repo.Comments(2)), 1)
	})
}

func TestFailedCIStartsNoFix(t *testing.T) {
	w := start(t, e2e.Setup{NoSlack: true, Agent: "ci_fixes: 2"})
	w.Contains(trial{after: map[string]func(){"status comment": func() {
		w.Repo.FinishCheck(w.OnlyPull().HeadSHA, "test", "failure", "it broke")
		w.Digest()
	}}}.run(w), "!FAIL")
	e2e.Equal(w, "Runs", len(w.Runs(1)), 1)
}

func TestAWebhookThatDoesNotArriveIsExplainedFromGitHubsRecord(t *testing.T) {
	w := start(t, e2e.Setup{})
	secret := w.GitHub.WebhookSecret
	w.GitHub.WebhookSecret = "another secret"
	w.Contains(trial{}.run(w), "FAIL webhook", "Invalid HTTP Response: 401", "[Make github.webhook_secret equal", `skip push: needs the step "webhook"`, "ok clean-up: closed")

	// Once the check is over, its event starts nothing.
	w.Must(w.GitHub.Flush(t.Context()))
	w.GitHub.WebhookSecret = secret
	opened := w.GitHub.Deliveries()[0].GUID
	w.GitHub.Redeliver(opened)
	w.Settle()
	deliveries, err := w.Read().RecentDeliveries(10)
	w.Must(err)
	deliveries = slices.DeleteFunc(deliveries, func(d *store.Delivery) bool { return d.GUID != opened })
	e2e.Equal(w, "outcome", deliveries[0].Outcome, "ignored: sent by a bot")

	w.GitHub.SetWebhookURL(w.Server.URL() + "/hooks?token=hush")
	w.Contains(trial{}.run(w), "FAIL webhook", "/hooks and recorded", "404", "exact public URL", "!hush")

	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer other.Close()
	w.GitHub.SetWebhookURL(other.URL)
	w.Contains(trial{Options: live.Options{Limit: 6 * time.Second}}.run(w), "FAIL webhook: Not done within 6s", "not in this database")

	w.Connect(w.Server.URL())
	nothingLeft(w)
	w.Stop()
	w.Contains(trial{}.run(w), "FAIL webhook", "failed to connect", "[Start the server", "ok clean-up: closed")
}

func TestARefusedPushIsReportedInGitHubsWords(t *testing.T) {
	w := start(t, e2e.Setup{})
	w.Repo.RefusePushes("Branch names must start with feature/")
	w.Contains(trial{}.run(w), "ok sandbox: wrote pilotfish-live-check.txt, but in no sandbox", "FAIL push", "must start with feature/", "skip pull request", "!FAIL clean-up")
	w.Settle()
	nothingLeft(w)

	w.Comment(e2e.Writer, 1, "@acme-coder retry")
	w.Settle()
	w.Contains(w.LastReply(1), "A live check is not tried again")
	e2e.Equal(w, "Runs", len(w.Runs(1)), 1)
}

func TestAFailingSlackFailsOnlyItsOwnStep(t *testing.T) {
	w := start(t, e2e.Setup{})
	w.Slack.SetFault(func(fakeslack.Call) fakeslack.Fault { return fakeslack.Fault{Code: "missing_scope"} })
	w.Contains(trial{}.run(w), "ok status comment", "FAIL Slack card", "missing_scope", "!FAIL clean-up")
	nothingLeft(w)

	// Somebody with no Slack account gets the card in the channel, where it then cannot be edited.
	w.Slack.SetFault(func(call fakeslack.Call) fakeslack.Fault {
		return map[string]fakeslack.Fault{"chat.update": {Code: "cant_update_message"}}[call.Method]
	})
	w.Contains(trial{Options: live.Options{As: e2e.Unlinked}}.run(w), "in the channel C0123456789", "ok Slack card: posted in slack.channel", "FAIL clean-up: The Slack card still has")
}

func TestCleanUpWaitsForAPublicationUnderWay(t *testing.T) {
	w := start(t, e2e.Setup{NoSlack: true})
	ctx, interrupt := context.WithCancel(t.Context())
	closed := make(chan struct{})
	release := sync.OnceFunc(func() { close(closed) })
	defer release()
	w.GitHub.SetFault(func(r fakegithub.Request) *fakegithub.Fault {
		if r.Method == http.MethodPost && strings.HasSuffix(r.Path, "/pulls") {
			interrupt()
			<-closed
			time.Sleep(300 * time.Millisecond)
		}
		return nil
	})
	w.Contains(trial{ctx: ctx, after: map[string]func(){"clean-up": release}}.run(w), "Interrupted", "!FAIL clean-up")
	e2e.Equal(w, "pull requests", len(w.Repo.Pulls()), 1)
	nothingLeft(w)
}

func TestCleanUpFindsAnIssueWhoseReplyWasLostAndLeavesOthersWork(t *testing.T) {
	w := start(t, e2e.Setup{NoSlack: true})
	out := trial{after: map[string]func(){"status comment": func() {
		_, err := w.Repo.Push(e2e.Colleague, w.OnlyPull().HeadRef, map[string]string{"mine": "work"})
		w.Must(err)
	}}}.run(w)
	w.Contains(out, "skip Slack card: Slack is not set up", "FAIL clean-up: The branch pilotfish/1-pilotfish-live-check is left: somebody else has pushed")
	w.Must(w.Repo.DeleteBranch(e2e.Colleague, w.OnlyPull().HeadRef))

	w.GitHub.SetFault(fakegithub.Once(http.MethodPost, "/issues", fakegithub.Fault{After: true, Status: http.StatusBadGateway}))
	w.Contains(trial{}.run(w), "FAIL issue", "ok clean-up: closed")
	w.Settle()
	nothingLeft(w)
}

func TestARunThatNoComputerTakesSaysWhyAndIsCanceled(t *testing.T) {
	w := start(t, e2e.Setup{Runner: "enabled: false"})
	w.Contains(trial{Options: live.Options{Limit: 6 * time.Second}}.run(w), "FAIL dispatch: Not done within 6s", "No Computer of the Space")
	e2e.Equal(w, "state", w.Runs(1)[0].State, task.Canceled)
	nothingLeft(w)
}

func TestNothingIsCreatedWithoutConsentOrWhereItCannotWork(t *testing.T) {
	w := start(t, e2e.Setup{Agents: e2e.Agent("reader", "access: read")})
	for want, o := range map[string]live.Options{
		"Write it as owner/repo": {Repository: "https://github.com/acme/shop"}, "is in no Space": {Repository: "other/shop"},
		"not installed": {Repository: "acme/absent"}, "has no write access": {As: e2e.Reader}, "Correct --agent": {Agent: "reader"},
	} {
		w.Contains(trial{Options: o}.run(w), "FAIL preparation", want, "!this creates")
	}
	no := errors.New("no")
	err := live.Run(t.Context(), live.Options{
		ConfigPath: w.ConfigPath(), Repository: w.Repo.Name, Limit: live.Limit, Agree: func(string) error { return no }, Report: func(live.Step) {},
	})
	e2e.Equal(w, "error", err, no)
	e2e.Equal(w, "issues", len(w.Repo.Issues()), 0)
}

func TestOnlyTheRegisteredIssueStartsAScriptedRun(t *testing.T) {
	w := start(t, e2e.Setup{Runner: "enabled: false"})
	elsewhere := w.AddRepo(fakegithub.RepoOptions{Name: "acme/other"})
	good := task.LiveCheck{RepoID: w.Repo.ID, Token: "GOOD", Login: e2e.Writer, Agent: "acme-coder"}
	expired, unknown, altered, reader := good, good, good, good
	expired.Token, unknown.Token, altered.Login, reader.Login = "OLD", "GUESS", e2e.Colleague, e2e.Reader
	for check, left := range map[task.LiveCheck]time.Duration{good: time.Hour, reader: time.Hour, expired: -time.Second} {
		_, err := w.Server.Store.Mark(t.Context(), check.Key(), time.Now().Add(left))
		w.Must(err)
	}
	open := func(repo *fakegithub.Repo, by, body string) {
		repo.OpenIssue(by, fakegithub.NewIssue{Title: "Check", Body: body})
	}
	runs := func() int {
		w.Digest()
		all, err := w.Read().RecentRuns("acme-coder", 10)
		w.Must(err)
		return len(all)
	}
	for _, check := range []task.LiveCheck{expired, unknown, altered, reader} {
		open(w.Repo, fakegithub.BotLogin, check.Marker()+"\n@acme-coder go")
	}
	open(w.Repo, e2e.Writer, good.Marker())
	open(w.Repo, "dependabot[bot]", good.Marker())
	open(w.Repo, fakegithub.BotLogin, "Quoting: "+good.Marker())
	open(elsewhere, fakegithub.BotLogin, good.Marker())
	e2e.Equal(w, "Runs", runs(), 0)

	open(w.Repo, fakegithub.BotLogin, good.Marker())
	open(w.Repo, fakegithub.BotLogin, good.Marker())
	e2e.Equal(w, "Runs after it came twice", runs(), 1)
}
