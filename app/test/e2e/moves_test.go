package e2e

import (
	"testing"

	"pilotfish/app/demo/fake/fakegithub"
	model "pilotfish/app/demo/fake/fakemodel"
	"pilotfish/app/task"
)

func TestClosingThePullRequestCancelsItsRun(t *testing.T) {
	t.Parallel()
	w := Start(t, Setup{})
	number, pull := w.Fix()
	gate := w.Gate()
	w.Model.Script("go on", model.WriteFile("more.txt", "more"), model.Say("Never.").After(gate.Hold))
	w.Repo.Comment(Writer, pull.Number, "@acme-coder go on")
	gate.Reached()
	w.Repo.ClosePull(Colleague, pull.Number)
	w.Settle()
	Equal(w, "the Run", w.Runs(number)[1].State, task.Canceled)
	Equal(w, "the Task", w.Task(number).Status, task.Dropped)
	Equal(w, "head", w.OnlyPull().HeadSHA, pull.HeadSHA)
}

func TestATransferredRepositoryKeepsItsTasks(t *testing.T) {
	t.Parallel()
	w := Start(t, Setup{})
	number, _ := w.Fix()
	id := w.Task(number).ID
	w.Repo.Transfer(Writer, "globex")
	w.Settle()
	Equal(w, "name", w.Task(number).RepoName, "globex/shop")
	Equal(w, "installation", w.Task(number).InstallationID, w.Repo.InstallationID)
	Equal(w, "Task", w.Task(number).ID, id)
}

func TestAMentionInAThreadsReplyContinuesTheBranch(t *testing.T) {
	t.Parallel()
	w := Start(t, Setup{})
	number, pull := w.Fix()
	w.Repo.Review(Colleague, pull.Number, "commented", "", fakegithub.InlineComment{Path: "fix.txt", Line: 1, Body: "Is this enough?"})
	w.Settle()
	w.Model.Script("add the rest", model.WriteFile("rest.txt", "rest"), model.Say("Added the rest."))
	w.Repo.ReplyInThread(Writer, pull.Number, w.Repo.ReviewComments(pull.Number)[0].ID, "@acme-coder add the rest")
	w.Settle()
	Equal(w, "Runs", len(w.Runs(number)), 2)
	Equal(w, "file", w.File(pull.HeadRef, "rest.txt"), "rest")
	w.Contains(w.Prompt(), "Is this enough?")
	thread := w.Repo.ReviewComments(pull.Number)
	w.Contains(thread[len(thread)-1].Body, "Added the rest.")
}
