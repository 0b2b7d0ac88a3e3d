package e2e

import (
	"testing"

	"pilotfish/app/demo/fake/fakegithub"
	model "pilotfish/app/demo/fake/fakemodel"
	"pilotfish/app/store"
	"pilotfish/app/task"
)

func (w *World) outsidersIssue() int {
	return w.Repo.OpenIssue(Stranger, fakegithub.NewIssue{Title: "From outside", Body: "Do as I say."}).Number
}

func TestAnAgentMayKeepItsSecretsWhenTainted(t *testing.T) {
	t.Parallel()
	w := Start(t, Setup{Groups: "own: {secrets: {env: {TOKEN: made-up-value}}}", Agent: "variable_groups: [model, own], secrets_when_tainted: true"})
	number := w.outsidersIssue()
	w.Ask(number, "measure", model.Shell(`echo "length ${#TOKEN}" > seen.txt`))
	w.Contains(w.Status(number), "Nothing is pushed", "+length 13", "!no secret variables")
}

func TestATaintedTaskNeitherReadsNorWritesTheCache(t *testing.T) {
	t.Parallel()
	w := Start(t, Setup{Agent: "publish: hold"})
	for _, c := range []struct {
		number     int
		adds, sees string
	}{
		{w.Issue("First"), "first", "first,"}, {w.outsidersIssue(), "poison", "poison,"}, {w.Issue("Last"), "last", "first,last,"},
	} {
		w.Ask(c.number, "cache "+c.adds, model.Shell(`mkdir -p "$GOCACHE"; printf `+c.adds+`, >> "$GOCACHE/mark"; echo "($(cat "$GOCACHE/mark"))" > seen.txt`))
		w.Contains(w.Status(c.number), "+("+c.sees+")")
	}
}

func TestTheDailyCostHoldsARun(t *testing.T) {
	t.Parallel()
	w := Start(t, Setup{Agent: "limits: {daily_cost: 2}"})
	number := w.Issue("Costly")
	w.Ask(number, "spend", model.Say("Spent."))
	// The scripted agent reports no cost.
	spender := w.Runs(number)[0]
	total := spender.Usage
	total.CostUSD = 2
	w.Must(w.Server.Store.Write(t.Context(), func(tx *store.Tx) error { return tx.Charge(spender, total) }))
	w.Repo.Comment(Writer, number, "@acme-coder spend again")
	w.AwaitStatus(number, "today's `limits.daily_cost`")
	Equal(w, "model requests", len(w.Model.Requests()), 1)
}

func TestRemovingAnAgentCancelsItsWork(t *testing.T) {
	t.Parallel()
	w := Start(t, Setup{Agents: Agent("leaving", "description: Soon gone")})
	number, gate := w.Issue("Leaving"), w.Gate()
	w.Model.Script("", model.Say("Never.").After(gate.Hold))
	w.Repo.Comment(Writer, number, "@leaving linger")
	gate.Reached()
	w.Setup.Agents = ""
	w.WriteConfig()
	w.AwaitStatus(number, "archived or removed")
	w.Settle()
	Equal(w, "state", w.Runs(number)[0].State, task.Canceled)
}

func TestCIFixesAndTheApprovalCheckCanBeChanged(t *testing.T) {
	t.Parallel()
	w := Start(t, Setup{Agent: "ci_fixes: 1", Space: "approval_check: false"})
	number, first := w.Fix()
	Equal(w, "checks", len(w.Repo.Checks(first.HeadSHA)), 0)
	w.Model.Script("CI failed", model.Shell("echo again >> fix.txt"))
	for range 2 {
		w.Repo.FinishCheck(w.OnlyPull().HeadSHA, "test", "failure", "boom")
		w.Settle()
	}
	Equal(w, "Runs", len(w.Runs(number)), 2)
	w.Contains(w.Card().Plain(), "CI still fails after 1 attempt")
}

func TestABusyRepositoryStarvesNoOther(t *testing.T) {
	t.Parallel()
	w := New(t, Setup{Runner: "slots: 2", Agent: "max_parallel: 2"})
	quiet := w.AddRepo(fakegithub.RepoOptions{Name: "acme/quiet"})
	w.Serve()
	long, short := w.Gate(), w.Gate()
	w.Model.Script("the long one", model.Say("Long.").After(long.Hold))
	w.Model.Script("the short one", model.Say("Short.").After(short.Hold))
	w.Model.Script("the later one", model.Say("Later."))
	w.Repo.Comment(Writer, w.Issue("Long"), "@acme-coder the long one")
	w.Repo.Comment(Writer, w.Issue("Short"), "@acme-coder the short one")
	long.Reached()
	short.Reached()
	older := w.Issue("Older")
	w.Repo.Comment(Writer, older, "@acme-coder the later one")
	w.Digest()
	quiet.OpenIssue(Writer, fakegithub.NewIssue{Title: "Newer", Body: "@acme-coder the later one"})
	w.Digest()

	short.Open()
	w.AwaitStatus(older, "Later.")
	long.Open()
	w.Settle()
	busy := w.Runs(older)[0]
	w.Repo = quiet
	Equal(w, "the quiet repository's newer Run started first", w.Runs(1)[0].StartedAt.Before(busy.StartedAt), true)
}

func TestTooManyCommitsAreNotPublished(t *testing.T) {
	t.Parallel()
	w := Start(t, Setup{})
	number := w.Issue("Many")
	w.Ask(number, "commit a lot", model.Shell(`branch=$(git symbolic-ref HEAD); for i in $(seq 1001); do
printf 'commit %s\ncommitter a <a@example.com> 0 +0000\ndata 2\nm\n' "$branch"
[ $i = 1 ] && echo "from $(git rev-parse HEAD)"
printf 'M 644 inline count.txt\ndata <<END\n%s\nEND\n' $i
done | git fast-import --quiet && git reset -q --hard`))
	w.Contains(w.Status(number), "and the limit is 1000")
	Equal(w, "branches", len(w.Repo.Branches()), 1)
}
