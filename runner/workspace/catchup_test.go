package workspace

import (
	"fmt"
	"strings"
	"testing"

	"pilotfish/runner/git/gittest"
	"pilotfish/runner/protocol"
	"pilotfish/runner/sandbox"
)

// topic makes a branch with one commit, which adds "old", and moves main on.
func topic(t *testing.T) (gittest.Origin, protocol.Checkout) {
	origin := gittest.New(t)
	origin.Git("branch", "topic")
	origin.Commit("base", "base\n")
	origin.Git("switch", "--quiet", "topic")
	origin.Commit("old", "old\n")
	checkout := origin.Checkout()
	checkout.StartRef, checkout.Branch, checkout.Continues = "refs/heads/topic", "topic", true
	return origin, checkout
}

func push(name string) func(gittest.Origin) {
	return func(origin gittest.Origin) { origin.Commit(name, "theirs\n") }
}

func forcePush(name string) func(gittest.Origin) {
	return func(origin gittest.Origin) {
		origin.Git("reset", "--quiet", "--hard", "HEAD^")
		if name != "" {
			origin.Commit(name, "theirs\n")
		}
	}
}

// catchUp describes the outcome, with the work as it stands on the branch's tip.
func catchUp(t *testing.T, box sandbox.Sandbox, origin gittest.Origin, w *Workspace) string {
	t.Helper()
	before, err := w.Change(t.Context(), box)
	if err != nil {
		t.Fatal(err)
	}
	rebased, conflicts, err := w.CatchUp(t.Context(), box, "")
	if err != nil {
		t.Fatal(err)
	}
	change, err := w.Change(t.Context(), box)
	if err != nil {
		t.Fatal(err)
	}
	play(t, box, w, `test -z "$(git status --porcelain)"; test "$(git rev-parse HEAD)" = `+w.head)
	if len(conflicts) > 0 {
		if rebased || before != nil && change.HeadSHA != before.HeadSHA {
			t.Error("a conflict moved the work")
		}
		return fmt.Sprint("conflicts ", conflicts)
	}
	if rebased && w.StartSHA != origin.Git("rev-parse", "HEAD") {
		t.Error("StartSHA is not the tip")
	}
	text := fmt.Sprint(rebased, " ", describe(origin, change, w.StartSHA))
	if change != nil {
		if strings.Contains(origin.Git("log", "--format=%an", change.HeadSHA, "^main", "^"+w.StartSHA), "octocat") {
			t.Error("a commit that was pushed away is back")
		}
		if origin.Git("rev-list", "--merges", change.HeadSHA) != "" {
			text += " merged"
		}
	}
	return text
}

const mergeBase = commitA + "git merge -q -m Base origin/main; "

func TestCatchUpWithAPushDuringTheRun(t *testing.T) {
	for name, test := range map[string]struct {
		script string
		people func(gittest.Origin)
		want   string
	}{
		"no push":              {commitA, func(gittest.Origin) {}, "false hubot: Own; A a"},
		"no work":              {":", push("p"), "false no Change"},
		"push":                 {commitA + "echo b >b", push("p"), "true hubot: Own; " + leftovers + "A a A b"},
		"git folder removed":   {"rm -rf .git; echo b >b", push("p"), "true " + leftovers + "A b"},
		"conflict":             {commitA, push("a"), "conflicts [a]"},
		"same edit":            {"echo theirs >p", push("p"), "true no Change"},
		"force-push":           {commitA, forcePush("p"), "true hubot: Own; A a"},
		"rewind":               {commitA, forcePush(""), "true hubot: Own; A a"},
		"merge":                {mergeBase, push("p"), "true hubot: Own; hubot: Base; hubot: Merge topic; A a A base merged"},
		"merge and force-push": {mergeBase, forcePush("p"), "true hubot: Own; hubot: Base; A a A base merged"},
		"merge of no file":     {"git merge -q -s ours --no-commit origin/main", func(gittest.Origin) {}, "false " + leftovers + "merged"},
		"rebase onto the base": {commitA + "git rebase -q origin/main", func(gittest.Origin) {}, "false " + leftovers + "A a A base merged"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			box := newBox(t, "none")
			origin, checkout := topic(t)
			w := edit(t, box, checkout, test.script)
			test.people(origin)
			if got := catchUp(t, box, origin, w); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestCatchUpWithAnEarlierRunsWork(t *testing.T) {
	const resolve = " || { echo both >a; git add a; }; "
	for name, test := range map[string]struct {
		people       func(gittest.Origin)
		script, want string
	}{
		"no push":                    {func(gittest.Origin) {}, ":", "false no Change"},
		"push":                       {push("p"), ":", "true hubot: Own; A a"},
		"force-push":                 {forcePush("p"), ":", "true hubot: Own; A a"},
		"conflict":                   {push("a"), ":", "conflicts [a]"},
		"agent merges":               {push("a"), "git merge origin/topic" + resolve, "true hubot: Own; " + leftovers + "M a merged"},
		"agent rebases":              {push("a"), "git rebase origin/topic" + resolve + "git rebase --continue", "true hubot: Own; M a"},
		"agent does not continue":    {push("a"), "git rebase origin/topic" + resolve, "true " + leftovers + "M a"},
		"agent merges a force-push":  {forcePush("a"), "git merge origin/topic" + resolve, "true " + leftovers + "M a"},
		"agent rebases a force-push": {forcePush("a"), "git rebase origin/topic" + resolve + "git rebase --continue", "true hubot: Own; M a"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			box := newBox(t, "none")
			origin, checkout := topic(t)
			checkout.Since, checkout.Unpushed = origin.Git("rev-parse", "HEAD"), changeOf(t, box, checkout, commitA)
			test.people(origin)
			if got := catchUp(t, box, origin, edit(t, box, checkout, test.script)); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestANewBranchMovesOnlyForAForcePush(t *testing.T) {
	box, origin := newBox(t, "bubblewrap"), gittest.New(t)
	origin.Commit("old", "old\n")
	w := edit(t, box, origin.Checkout(), "echo a >a")
	push("p")(origin)
	if got, want := catchUp(t, box, origin, w), "false "+leftovers+"A a"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	origin.Git("reset", "--quiet", "--hard", "HEAD^")
	forcePush("q")(origin)
	if got, want := catchUp(t, box, origin, w), "true "+leftovers+"A a"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	play(t, box, w, "test -f q; test ! -f old")
}

func TestCommitInRounds(t *testing.T) {
	box, origin := newBox(t, "none"), gittest.New(t)
	w := edit(t, box, origin.Checkout(), ":")
	for _, round := range [][2]string{
		{":", "no Change"}, {"echo a >a", leftovers + "A a"}, {"git diff --quiet HEAD; echo b >b", leftovers + "A a A b"}, {"rm a b", "no Change"},
	} {
		play(t, box, w, round[0])
		changed, err := w.Commit(t.Context(), box)
		play(t, box, w, "touch artifact")
		change, _ := w.Change(t.Context(), box)
		if got := describe(origin, change, "main"); err != nil || got != round[1] || changed != (change != nil) {
			t.Errorf("%s: got %q, %v, %v", round[0], got, changed, err)
		}
		play(t, box, w, "rm artifact")
	}
}

func TestCatchUpWithTheBaseRewritesNothingThatIsPushed(t *testing.T) {
	for name, test := range map[string]struct {
		pull   bool
		script string
		people func(gittest.Origin)
		want   string
	}{
		"new branch":      {false, commitA, push("p"), "true hubot: Own; A a [start_rebased]"},
		"pull request":    {true, commitA, func(gittest.Origin) {}, "true hubot: Own; hubot: Merge main; A a A base merged [base_merged]"},
		"both have moved": {true, commitA, push("p"), "true hubot: Own; hubot: Merge main; A a A base merged [start_rebased base_merged]"},
		"conflict":        {true, "echo ours >base", func(gittest.Origin) {}, "conflicts [base] []"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			box := newBox(t, "none")
			origin, checkout := topic(t)
			if !test.pull {
				origin.Git("switch", "--quiet", "main")
				checkout = origin.Checkout()
			}
			checkout.Since, checkout.Unpushed = origin.Git("rev-parse", "HEAD"), changeOf(t, box, checkout, test.script)
			checkout.OntoBase = true
			test.people(origin)
			w := edit(t, box, checkout, ":")
			if got := catchUp(t, box, origin, w) + " " + fmt.Sprint(w.Reshapes()); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestWorkThatMergedALostBaseIsRestored(t *testing.T) {
	box := newBox(t, "none")
	origin, checkout := topic(t)
	checkout.Since, checkout.Unpushed = origin.Git("rev-parse", "HEAD"), changeOf(t, box, checkout, mergeBase)
	origin.Git("update-ref", "refs/pull/1/head", "main")
	origin.Git("branch", "--force", "main", "topic^")
	edit(t, box, checkout, "test -f base")
}
