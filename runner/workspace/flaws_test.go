package workspace

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"pilotfish/app/test/testenv"
	"pilotfish/runner/git"
	"pilotfish/runner/git/gittest"
	"pilotfish/runner/protocol"
	"pilotfish/runner/sandbox"
)

// conclude returns the flaws of the work, and what is kept of it.
func conclude(t *testing.T, box sandbox.Sandbox, w *Workspace) (Flaws, *protocol.Change) {
	t.Helper()
	flaws := new(Flaws)
	if _, err := w.Conclude(t.Context(), box); err != nil && !errors.As(err, &flaws) {
		t.Fatal(err)
	}
	return *flaws, must(w.Change(t.Context(), box))
}

const (
	ours    = "echo ours >base; git add base; git commit -qm Own; "
	fixture = "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> topic\n"
)

func TestConflictMarkersAreFoundWhateverLeftThem(t *testing.T) {
	const edited = "echo one >old; git commit -qam One; echo two >old; git commit -qam Two; "
	for name, test := range map[string]struct{ script, want string }{
		"merge":           {ours + "git merge origin/main || :", "[base] "},
		"merge committed": {ours + "git merge origin/main || git commit -qam Merge", "[base] "},
		"cherry-pick":     {ours + "git cherry-pick origin/main || git add -A", "[base] "},
		"rebase":          {ours + "git rebase origin/main || :", "[base] "},
		"rebase halfway":  {ours + commitA + "git rebase origin/main || :", "[base] rebase"},
		"revert":          {edited + "git revert HEAD^ || git add -A", "[old] "},
		"stash pop":       {"echo zero >old; git stash -q; " + edited + "git stash pop || git reset -q", "[old] "},
		"am":              {ours + "git format-patch -1 --stdout origin/main | git am -3 || git add -A", "[base] am"},
		"apply":           {ours + "git show origin/main | git apply --3way || git commit -qam Apply", "[base] "},
		"half resolved":   {ours + "git merge origin/main || sed -i '/^[<=]/d' base", "[base] "},
		"not for diffs":   {"echo 'base -diff conflict-marker-size=9' >.gitattributes; " + ours + "git merge origin/main || git add -A", "[base] "},
		"beside old ones": {"cat fixture fixture >twice; mv twice fixture", "[fixture] "},
		"picks left":      {edited + "two=$(git rev-parse HEAD); git reset -q --hard HEAD~2; " + ours + "git cherry-pick origin/main $two^ || echo both >base", "[] cherry-pick"},
		"old ones edited": {"echo more >>fixture", "[] "},
		"old ones moved":  {"git mv fixture moved; echo more >>moved", "[] "},
		"declared":        {"cp fixture guide.md; echo '*.md conflict-marker-size=32' >.gitattributes", "[] "},
		"a heading":       {"printf 'Heading\\n=======\\n' >guide.rst", "[] "},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			box := newBox(t, "none")
			origin, checkout := topic(t)
			origin.Commit("fixture", fixture)
			flaws, change := conclude(t, box, edit(t, box, checkout, test.script))
			if got := fmt.Sprint(flaws.Marked, " ", flaws.Stopped); got != test.want || change == nil {
				t.Errorf("got %q, want %q; kept: %v", got, test.want, change != nil)
			}
		})
	}
}

func TestKeptMarkersBarTheNextRunUntilTheyAreResolved(t *testing.T) {
	t.Parallel()
	box := newBox(t, "none")
	origin, checkout := topic(t)
	_, checkout.Unpushed = conclude(t, box, edit(t, box, checkout, ours+"git merge origin/main || touch fix"))
	w := edit(t, box, checkout, "test -e fix")
	if flaws, _ := conclude(t, box, w); fmt.Sprint(flaws.Marked) != "[base]" {
		t.Fatalf("got %+v", flaws)
	}
	play(t, box, w, "echo both >base; git commit -qam Resolve")
	flaws, change := conclude(t, box, w)
	if got := describe(origin, change, "topic"); flaws.any() || got != "hubot: Own; "+leftovers+"hubot: Resolve; A base A fix" {
		t.Errorf("got %q, %+v", got, flaws)
	}
	origin.Git("merge-base", "--is-ancestor", "main", change.HeadSHA)
	if history := origin.Git("log", "-m", "-p", change.HeadSHA); strings.Contains(history, "<<<<<<<") {
		t.Errorf("the history has markers: %s", history)
	}
}

func TestALimitLeavesOutOnlyWhatBrokeIt(t *testing.T) {
	const (
		fix    = "echo fix >README.md; "
		own    = "git add -A; git commit -qm Own; "
		noise  = "noise() { head -c $1 /dev/urandom >$2; }; "
		fixed  = "hubot: Own; M README.md"
		random = "noise 60000 a; noise 70000 b; "
	)
	for name, test := range map[string]struct{ script, kept, withheld, limit string }{
		"one file":         {fix + "truncate -s 400K 'big one'; " + own, fixed, "[big one (400 KB)]", "GitHub takes no file"},
		"a file that grew": {"truncate -s 400K README.md; touch a", leftovers + "A a", "[README.md (400 KB)]", "GitHub takes no file"},
		"nothing else":     {"truncate -s 400K big", "no Change", "[big (400 KB)]", "GitHub takes no file"},
		"only in history":  {"truncate -s 400K big; " + own + fix + "rm big; " + own, fixed, "[]", ""},
		"bundle":           {fix + random + own, fixed + " A a", "[b (69 KB)]", "compressed"},
		"bundle's history": {"noise 70000 a; " + own + "noise 60000 a; git commit -qam Again", "hubot: Again; A a", "[]", ""},
		"alike versions":   {"noise 70000 a; " + own + "echo >>a; git commit -qam Again", "hubot: Own; hubot: Again; A a", "[]", ""},
		"unpacked":         {fix + "truncate -s 290K a; truncate -s 280K b; " + own, fixed + " A b", "[a (290 KB)]", "of files"},
		"commits":          {"for i in 1 2 3 4; do touch $i; " + own + "done", leftovers + "A 1 A 2 A 3 A 4", "[]", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			box, origin := newBox(t, "none"), gittest.New(t)
			w := edit(t, box, origin.Checkout(), noise+test.script)
			w.limits = limits{file: 300 << 10, bundle: 100_000, unpacked: 500 << 10, commits: 3}
			flaws, change := conclude(t, box, w)
			if got := describe(origin, change, "main"); got != test.kept || fmt.Sprint(flaws.Withheld) != test.withheld ||
				flaws.any() && !strings.Contains(flaws.Limit, test.limit) {
				t.Errorf("got %q, %+v", got, flaws)
			}
			if change != nil && strings.Contains(origin.Git("rev-list", "--objects", change.HeadSHA), "big") {
				t.Error("the history has the file")
			}
		})
	}
}

func TestManySmallDownloadsGoBeforeALargerSourceFile(t *testing.T) {
	t.Parallel()
	box, origin := newBox(t, "bubblewrap"), gittest.New(t)
	w := edit(t, box, origin.Checkout(), `mkdir -p web/node_modules; head -c 20000 /dev/urandom >web/app.js
		head -c 300000 /dev/urandom | split -b 5000 - web/node_modules/`)
	w.limits.bundle = 100_000
	flaws, change := conclude(t, box, w)
	if got := describe(origin, change, "main"); !strings.Contains(got, "A web/app.js") || len(flaws.Withheld) != namedFiles+1 {
		t.Fatalf("got %q, %+v", got, flaws)
	}
	play(t, box, w, "echo node_modules >.gitignore; git rm -rq --cached web/node_modules")
	flaws, change = conclude(t, box, w)
	if got := describe(origin, change, "main"); flaws.any() || !strings.HasSuffix(got, "; A .gitignore A web/app.js") {
		t.Errorf("got %q, %+v", got, flaws)
	}
}

func TestLFSContentPastTheLimitIsLeftOut(t *testing.T) {
	testenv.Program(t, "git-lfs")
	t.Parallel()
	box, origin := newBox(t, "none"), gittest.New(t)
	w := edit(t, box, origin.Checkout(), "echo '*.bin filter=lfs' >.gitattributes; head -c 200000 /dev/urandom >big.bin; echo small >small.bin")
	w.limits.bundle = 100_000
	w.findFilter()
	if err := runAll(t.Context(), git.Repo{Dir: w.clean}, w.filterSettings()...); err != nil {
		t.Fatal(err)
	}
	flaws, change := conclude(t, box, w)
	if got := describe(origin, change, "main"); got != leftovers+"A .gitattributes A small.bin" || fmt.Sprint(flaws.Withheld) != "[big.bin (196 KB)]" {
		t.Errorf("got %q, %+v", got, flaws)
	}
}

func TestWorkOffTheBranchGoesBackToTheAgent(t *testing.T) {
	const own = "hubot: Own; A a"
	for name, test := range map[string]struct {
		script, kept string
		flawed       bool
	}{
		"a tag":             {commitA + "git checkout -q v1; echo log >test.log", own, true},
		"a commit on a tag": {commitA + "git switch -qc try v1; git commit -qm Try --allow-empty", own, true},
		"another branch":    {commitA + "git checkout -q origin/other; echo log >test.log", own, true},
		"an orphan":         {commitA + "git switch -q --orphan empty", own, true},
		"branch deleted":    {"git checkout -q v1; git branch -qD pilotfish/1-fix; echo log >test.log", "no Change", true},
		"amended before":    {"echo a >a; git add a; git commit -q --amend -m Own; git checkout -q v1", leftovers + "A a", false},
		"a look at a tag":   {commitA + "git checkout -q v1", own, false},
		"a look at main":    {commitA + "git checkout -q origin/main", own, false},
		"its own branch":    {"git switch -qc mine; " + commitA + "echo b >b", "hubot: Own; " + leftovers + "A a A b", false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			box, origin := newBox(t, "none"), gittest.New(t)
			origin.Git("tag", "v1")
			origin.Commit("later", "later\n")
			origin.Git("switch", "--quiet", "--create", "other")
			origin.Commit("theirs", "")
			w := edit(t, box, origin.Checkout(), test.script)
			_, err := w.Commit(t.Context(), box)
			if got := describe(origin, must(w.Change(t.Context(), box)), "main"); got != test.kept || errors.As(err, new(*Flaws)) != test.flawed {
				t.Fatalf("got %q, %v", got, err)
			}
			play(t, box, w, "rm -f test.log; git switch -q pilotfish/1-fix")
			if flaws, change := conclude(t, box, w); flaws.any() || describe(origin, change, "main") != test.kept {
				t.Errorf("back on the branch: got %q, %+v", describe(origin, change, "main"), flaws)
			}
		})
	}
}

func TestCommitsOfAnotherBranchAreNotRewritten(t *testing.T) {
	const merge = "git merge -q --no-edit origin/develop; "
	for name, script := range map[string]string{
		"past the limit themselves": commitA + merge,
		"beside a squash":           commitA + merge + "for i in 1 2 3; do git commit -qm More --allow-empty; done",
		"when the branch has moved": merge + commitA,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			box := newBox(t, "none")
			origin, checkout := topic(t)
			origin.Git("switch", "--quiet", "--create", "develop")
			for _, name := range []string{"1", "2", "3"} {
				origin.Commit(name, fixture)
			}
			w := edit(t, box, checkout, script)
			w.limits.commits = 3
			origin.Git("switch", "--quiet", "topic")
			origin.Commit("moved", "")
			if rebased, _, err := w.CatchUp(t.Context(), box, ""); !rebased {
				t.Fatalf("not caught up: %v", err)
			}
			origin.Receive(must(w.Change(t.Context(), box)))
			origin.Git("merge-base", "--is-ancestor", "develop", protocol.ChangeRef)
		})
	}
}
