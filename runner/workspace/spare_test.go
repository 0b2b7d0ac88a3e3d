package workspace

import (
	"os"
	"path/filepath"
	"testing"

	"pilotfish/runner/git/gittest"
	"pilotfish/runner/mirror"
)

func TestSpareGivesWhatAFreshCheckoutWould(t *testing.T) {
	for name, test := range map[string]struct {
		meanwhile func(gittest.Origin, *Spare) error
		serves    bool
	}{
		"new commits": {func(origin gittest.Origin, _ *Spare) error {
			origin.Git("rm", "--quiet", "old/file")
			origin.Commit("README.md", "changed\n")
			origin.Commit("new/SKILL.md", "added\n")
			return nil
		}, true},
		"a file was cleaned away": {func(_ gittest.Origin, s *Spare) error { return os.Remove(filepath.Join(s.files(), "README.md")) }, true},
		"new attributes": {func(origin gittest.Origin, _ *Spare) error {
			origin.Commit("old/.gitattributes", "* text eol=crlf\n")
			return nil
		}, false},
		"its commit is gone": {func(_ gittest.Origin, s *Spare) error {
			s.commit = "1111111111111111111111111111111111111111"
			return nil
		}, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			box, origin, mirrors := newBox(t, "none"), gittest.New(t), mirror.Set{Dir: t.TempDir()}
			for _, dir := range []string{"old", "new"} {
				if err := os.Mkdir(filepath.Join(origin.Dir, dir), 0o700); err != nil {
					t.Fatal(err)
				}
			}
			origin.Commit("old/file", "old\n")
			origin.Commit("same", "same\n")
			create := func(spare *Spare) *Workspace {
				w, err := CreateFrom(t.Context(), spare, t.TempDir(), mirrors, origin.Checkout(), "")
				if err != nil {
					t.Fatal(err)
				}
				return w
			}
			spare, err := NewSpare(t.Context(), t.TempDir(), create(nil).Base())
			if err == nil {
				err = test.meanwhile(origin, spare)
			}
			if err != nil {
				t.Fatal(err)
			}
			ahead, _ := os.Stat(filepath.Join(spare.files(), "same"))

			w, fresh := create(spare), create(nil)
			if now, _ := os.Stat(filepath.Join(w.Worktree, "same")); os.SameFile(ahead, now) != test.serves {
				t.Errorf("whether the Spare serves should be %v", test.serves)
			}
			play(t, box, w, "diff -r -x .git . '"+fresh.Worktree+`' >&2; test -z "$(git status --porcelain)"; echo a >a; echo edit >same`)
			if len(w.SkillFiles) != len(fresh.SkillFiles) {
				t.Errorf("the skills are %v, want %v", w.SkillFiles, fresh.SkillFiles)
			}
			// What an agent has touched does not come back, even from the same Spare.
			play(t, box, create(spare), "diff -r -x .git . '"+fresh.Worktree+"' >&2")

			if _, err := w.Conclude(t.Context(), box); err != nil {
				t.Fatal(err)
			}
			change, err := w.Change(t.Context(), box)
			if got, want := describe(origin, change, "main"), leftovers+"A a M same"; err != nil || got != want {
				t.Errorf("got %q and %v, want %q", got, err, want)
			}
		})
	}
}
