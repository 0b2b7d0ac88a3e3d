package e2e

import (
	"testing"

	"pilotfish/app/demo/fake/fakegithub"
	model "pilotfish/app/demo/fake/fakemodel"
)

func TestWorkBehindOnAWorkflowIsRebasedAndApprovedAnew(t *testing.T) {
	t.Parallel()
	const workflow = ".github/workflows/ci.yml"
	w := Start(t, Setup{Agent: "publish: hold", Repo: fakegithub.RepoOptions{Files: map[string]string{workflow: "old"}}})
	number := w.Issue("Login times out")
	w.Ask(number, "fix", model.Shell("echo x > fix.txt; git add -A; git commit -qm 'Raise the timeout'"))
	tip, err := w.Repo.Push(Colleague, "main", map[string]string{workflow: "new"})
	w.Must(err)
	first := w.Offered(number)
	w.Comment(Writer, number, first)
	Equal(w, "branches", len(w.Repo.Branches()), 1)
	w.Contains(w.Status(number), "Nothing is pushed", "rebased onto `main`", "!"+first)

	second := w.Offered(number)
	w.Comment(Writer, number, second)
	pull := w.OnlyPull()
	log, err := w.Repo.Log(pull.HeadSHA)
	w.Must(err)
	Equal(w, "parent and title", [2]string{log[0].Parents[0], pull.Title}, [2]string{tip, "Raise the timeout"})
	w.Contains(second, pull.HeadSHA[:7])
}

func TestARewriteOfPushedCommitsIsToldAsWhatWasPushed(t *testing.T) {
	t.Parallel()
	w := Start(t, Setup{})
	_, pull := w.Fix()
	_, err := w.Repo.Push(Colleague, "main", map[string]string{"later.txt": "later"})
	w.Must(err)
	w.Ask(pull.Number, "rebase", model.Shell("git rebase -q origin/main"), model.Say("Rebased."))
	for _, text := range []string{w.Status(pull.Number), w.Card().Plain()} {
		w.Contains(text, "never force-pushes", "a merge of")
	}
	w.Ask(pull.Number, "reword", model.Shell("git commit -q --amend -m Better"), model.Say("Reworded."))
	w.Contains(w.Status(pull.Number), "never force-pushes", "the branch is as it was", "!a merge of")
}

func TestTheDefaultBranchIsRenamedDuringARun(t *testing.T) {
	t.Parallel()
	w := Start(t, Setup{})
	number, gate := w.Issue("Login times out"), w.Gate()
	w.Model.Script("fix", model.WriteFile("fix.txt", "fixed"), model.Say("Done.").After(gate.Hold))
	w.Repo.Comment(Writer, number, "@acme-coder fix")
	gate.Reached()
	w.Must(w.Repo.RenameBranch(Colleague, "main", "trunk"))
	gate.Open()
	w.Settle()
	Equal(w, "base", w.OnlyPull().BaseRef, "trunk")
}
