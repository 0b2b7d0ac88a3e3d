package workspace

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pilotfish/app/test/testenv"
	"pilotfish/runner/git"
	"pilotfish/runner/git/gittest"
	"pilotfish/runner/mirror"
	"pilotfish/runner/protocol"
	"pilotfish/runner/sandbox"
)

func newBox(t *testing.T, mode string) sandbox.Sandbox {
	t.Helper()
	if mode != "none" {
		testenv.Sandbox(t)
	}
	box, err := sandbox.New(mode, sandbox.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return box
}

// edit checks out, and lets a shell script play the agent.
func edit(t *testing.T, box sandbox.Sandbox, checkout protocol.Checkout, script string) *Workspace {
	t.Helper()
	w, err := Create(t.Context(), t.TempDir(), mirror.Set{Dir: t.TempDir()}, checkout, "")
	if err != nil {
		t.Fatal(err)
	}
	play(t, box, w, script)
	return w
}

func play(t *testing.T, box sandbox.Sandbox, w *Workspace, script string) {
	t.Helper()
	var stderr strings.Builder
	code, err := box.Run(t.Context(), w.Guard(sandbox.Process{
		Program: "/bin/sh", Args: []string{"-ec", script}, Dir: w.Worktree, Env: git.Environ(), Stderr: &stderr,
		Writable: []string{w.Worktree}, ReadOnly: w.Readable(),
	}))
	if code != 0 {
		t.Fatalf("exit code %d, %v: %s", code, err, stderr.String())
	}
}

func changeOf(t *testing.T, box sandbox.Sandbox, checkout protocol.Checkout, script string) *protocol.Change {
	t.Helper()
	change, err := edit(t, box, checkout, script).Change(t.Context(), box)
	if err != nil {
		t.Fatal(err)
	}
	return change
}

// describe lists the commits and the files that the Change adds to a ref.
func describe(origin gittest.Origin, change *protocol.Change, ref string) string {
	if change == nil {
		return "no Change"
	}
	origin.Receive(change)
	origin.Git("merge-base", "--is-ancestor", ref, change.HeadSHA)
	log := origin.Git("log", "--first-parent", "--reverse", "--format=%an: %s;", ref+".."+change.HeadSHA)
	return strings.Join(strings.Fields(log+" "+origin.Git("diff", "--name-status", ref, change.HeadSHA)), " ")
}

const (
	leftovers = "hubot: Fix the login timeout; "
	commitA   = "echo a >a; git add a; git commit -qm Own; "
)

func TestChange(t *testing.T) {
	for name, test := range map[string]struct{ script, want string }{
		"untouched":          {":", "no Change"},
		"undone":             {commitA + "git rm -q a; git commit -qm Undo", "no Change"},
		"ignored":            {"touch x.log junk; mkdir .git/info; echo junk >.git/info/exclude", "no Change"},
		"leftovers":          {"rm README.md; ln -s /etc/passwd ./-link", leftovers + "A -link D README.md"},
		"own commit":         {commitA, "hubot: Own; A a"},
		"both":               {commitA + "echo b >b", "hubot: Own; " + leftovers + "A a A b"},
		"added by force":     {"echo x >x.log; git add -f x.log", leftovers + "A x.log"},
		"amended":            {"echo a >a; git add a; git commit -q --amend -m Own", leftovers + "A a"},
		"orphan branch":      {"git checkout -q --orphan other; echo a >a", leftovers + "A a"},
		"git folder removed": {"rm -rf .git; echo a >a", leftovers + "A a"},
		"killed mid-command": {commitA + "touch .git/index.lock .git/HEAD.lock; echo junk >.git/index", "hubot: Own; A a"},
		"sparse checkout":    {"git update-index --skip-worktree README.md; rm README.md; echo a >a", leftovers + "A a"},
		"nested repository":  {"git init -q app; git init -q app/lib; echo a >app/lib/a", leftovers + "A app/lib/a"},
		"hooks and filters": {`mkdir -p .git/hooks; printf '#!/bin/sh\nexit 1' >.git/hooks/reference-transaction; chmod +x .git/hooks/*
			git config filter.x.clean false; git config filter.x.required true; git config core.fsmonitor false
			echo '* filter=x' >.gitattributes`, leftovers + "A .gitattributes"},
	} {
		for _, mode := range []string{"none", "bubblewrap"} {
			t.Run(name+"/"+mode, func(t *testing.T) {
				box, origin := newBox(t, mode), gittest.New(t)
				origin.Commit(".gitignore", "*.log\n")
				if got := describe(origin, changeOf(t, box, origin.Checkout(), test.script), "main"); got != test.want {
					t.Errorf("got %q, want %q", got, test.want)
				}
			})
		}
	}
}

func TestUnpushedWorkIsContinued(t *testing.T) {
	box, origin := newBox(t, "none"), gittest.New(t)
	checkout := origin.Checkout()
	checkout.Unpushed = changeOf(t, box, checkout, commitA)
	if change := changeOf(t, box, checkout, "test -f a"); change != nil {
		t.Error("a Change without an edit")
	}
	change := changeOf(t, box, checkout, "rm -rf .git; echo b >b")
	if got, want := describe(origin, change, "main"), "hubot: Own; "+leftovers+"A a A b"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestBaseIsThereToMerge(t *testing.T) {
	box, origin := newBox(t, "none"), gittest.New(t)
	origin.Git("update-ref", "refs/pull/7/head", "HEAD")
	base := origin.Commit("base", "moved on")
	origin.Git("update-ref", "refs/heads/-base", base)
	checkout := origin.Checkout()
	checkout.StartRef, checkout.BaseBranch, checkout.Branch = "refs/pull/7/head", "-base", "-odd/größe"
	for _, script := range []string{"git merge -q origin/-base", commitA + "git merge -q --no-commit origin/-base"} {
		change := changeOf(t, box, checkout, `test "$(git branch --show-current)" = -odd/größe; `+script)
		origin.Receive(change)
		if got := origin.Git("merge-base", base, change.HeadSHA); got != base {
			t.Errorf("%s: the base was not merged", script)
		}
	}
}

func TestLineEndingsAloneAreNoChange(t *testing.T) {
	box, origin := newBox(t, "none"), gittest.New(t)
	origin.Commit("old.txt", "a\r\n")
	origin.Commit(".gitattributes", "* text eol=lf\n")
	for script, want := range map[string]string{"touch old.txt": "no Change", "touch old.txt; echo b >README.md": leftovers + "M README.md"} {
		if got := describe(origin, changeOf(t, box, origin.Checkout(), script), "main"); got != want {
			t.Errorf("%s: got %q, want %q", script, got, want)
		}
	}
}

func TestConflictedMergeKeepsItsResolution(t *testing.T) {
	box, origin := newBox(t, "none"), gittest.New(t)
	origin.Git("branch", "topic")
	origin.Commit("README.md", "theirs\n")
	checkout := origin.Checkout()
	checkout.StartRef = "refs/heads/topic"
	origin.Receive(changeOf(t, box, checkout, "echo ours >README.md; git commit -qam Own; git merge origin/main || echo both >README.md"))
	origin.Git("merge-base", "--is-ancestor", "main", protocol.ChangeRef)
	if got := origin.Git("show", protocol.ChangeRef+":README.md"); got != "both" {
		t.Errorf("got %q", got)
	}
}

func TestOversizedChangeIsRefused(t *testing.T) {
	box := newBox(t, "none")
	w := edit(t, box, gittest.New(t).Checkout(), "head -c 300000 /dev/urandom >big")
	w.maxBundle = 100_000
	if _, err := w.Change(t.Context(), box); err == nil || !strings.Contains(err.Error(), "limit of 100 MB") {
		t.Fatalf("got %v", err)
	}
}

func TestRemoveReadOnlyFolders(t *testing.T) {
	outside := t.TempDir()
	if err := os.Chmod(outside, 0o500); err != nil {
		t.Fatal(err)
	}
	w := edit(t, newBox(t, "none"), gittest.New(t).Checkout(),
		"mkdir -p mod/a; touch mod/a/f; ln -s '"+outside+"' mod/link; chmod 0 mod/a; chmod 500 mod")
	if err := Remove(filepath.Dir(w.Worktree)); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(w.Worktree); err == nil {
		t.Error("the worktree is still there")
	}
	if info, err := os.Stat(outside); err != nil || info.Mode().Perm() != 0o500 {
		t.Errorf("a link was followed: %v, %v", info, err)
	}
}
