package workspace

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pilotfish/runner/git/gittest"
)

func TestGuideIsTheBasesAndLeavesTheWorktreeAlone(t *testing.T) {
	box, origin := newBox(t, "none"), gittest.New(t)
	if err := os.Symlink("notes.md", filepath.Join(origin.Dir, "CLAUDE.md")); err != nil {
		t.Fatal(err)
	}
	origin.Git("add", "CLAUDE.md")
	origin.Commit("notes.md", "Base notes. @stilé.md\n")
	origin.Commit("stilé.md", "Base style.\n")
	origin.Git("switch", "--quiet", "--create", "proposal")
	origin.Commit("stilé.md", "Proposed style.\n")
	origin.Commit("AGENTS.md", "Proposed notes.\n")
	checkout := origin.Checkout()
	checkout.StartRef = "refs/heads/proposal"

	w := edit(t, box, checkout, `grep -q Proposed stilé.md; test -z "$(git status --porcelain --ignored)"; echo More. >>CLAUDE.md`)
	if !strings.Contains(w.Guide, "Base notes.") || !strings.Contains(w.Guide, "Base style.") || strings.Contains(w.Guide, "Proposed") {
		t.Errorf("the guide is:\n%s", w.Guide)
	}
	change, err := w.Change(t.Context(), box)
	if err != nil {
		t.Fatal(err)
	}
	if got := describe(origin, change, "proposal"); got != leftovers+"M notes.md" {
		t.Errorf("got %q", got)
	}
}

func TestALinkThatAPullRequestAddsIsNoGuide(t *testing.T) {
	box, origin := newBox(t, "none"), gittest.New(t)
	origin.Commit("AGENTS.md", "Base notes.\n")
	origin.Commit("other.md", "Never meant as instructions.\n")
	origin.Git("switch", "--quiet", "--create", "proposal")
	origin.Git("rm", "--quiet", "AGENTS.md")
	for _, name := range []string{"AGENTS.md", "CLAUDE.md"} {
		if err := os.Symlink("other.md", filepath.Join(origin.Dir, name)); err != nil {
			t.Fatal(err)
		}
		origin.Git("add", name)
	}
	origin.Commit("more.txt", "more\n")
	checkout := origin.Checkout()
	checkout.StartRef = "refs/heads/proposal"

	w := edit(t, box, checkout, `set -e; test -L AGENTS.md; grep -q Never CLAUDE.md`)
	if !strings.Contains(w.Guide, "Base notes.") || strings.Contains(w.Guide, "Never") {
		t.Errorf("the guide is:\n%s", w.Guide)
	}
}
