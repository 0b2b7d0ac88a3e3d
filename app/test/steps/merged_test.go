package steps_test

import (
	"path/filepath"
	"strings"
	"testing"

	"pilotfish/app/task"
	"pilotfish/runner/git"
)

func TestMergedCommitsStayTheirAuthors(t *testing.T) {
	const merge = `git fetch -q "$1" develop; git merge -q --no-edit FETCH_HEAD; `
	for name, test := range map[string]struct {
		script        string
		deleted, kept bool
	}{
		"a merge":                {script: "git commit -qm Own --allow-empty; " + merge, kept: true},
		"a fast-forward":         {script: merge + "echo x > fix.txt", kept: true},
		"nothing of its own":     {script: merge, kept: true},
		"no branch has them now": {script: merge, deleted: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, setup{})
			repo := git.Repo{Dir: r.repo.Dir}
			must(r.repo.Push(colleague, "develop", map[string]string{"AGENTS.md": "Their rule.\n"}))(r)
			theirs := must(repo.Run(t.Context(), "rev-parse", "develop"))(r)
			run := r.complete(r.ask(r.issue(), coder), test.script)
			if test.deleted {
				r.ok(r.repo.DeleteBranch(colleague, "develop"))
			}
			r.work()
			r.contains(r.status(run), "Nothing is pushed", "`AGENTS.md`")
			var diff strings.Builder
			r.ok(r.publish.Diff(t.Context(), r.life(run).Changes[0], &diff))
			r.contains(diff.String(), "+Their rule.")
			r.settle(writer, run, task.ApprovePush)
			history := must(repo.Run(t.Context(), "rev-list", r.pull().HeadSHA))(r)
			equal(r, "their commit is in the history", strings.Contains(history, theirs), test.kept)
		})
	}
}

func TestAnOrdinaryChangeFetchesNoOtherBranch(t *testing.T) {
	t.Parallel()
	r := newRig(t, setup{})
	theirs := r.theirPull("develop").HeadSHA
	run := r.ask(r.issue(), coder)
	a := r.lease(run)
	r.finish(a, r.edit(a, "export GIT_COMMITTER_EMAIL='"+a.Checkout.Author.Email+"'; echo x > fix.txt"))
	r.work()
	equal(r, "file", r.file(r.pull().HeadRef, "fix.txt"), "x\n")
	objects := must(r.publish.Mirrors.Fetch(t.Context(), a.Checkout.Repository, ""))(r).Objects
	_, err := git.Repo{Dir: filepath.Dir(objects)}.Run(t.Context(), "cat-file", "-e", theirs)
	equal(r, "the server lacks the other branch", err != nil, true)
}
