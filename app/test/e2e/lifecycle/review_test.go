package lifecycle

import (
	"testing"

	"pilotfish/app/demo/fake/fakegithub"
	model "pilotfish/app/demo/fake/fakemodel"
	"pilotfish/app/demo/fake/fakeslack"
	"pilotfish/app/test/e2e"
)

func TestWorkGoesToThePullRequestOnWhichItWasAskedFor(t *testing.T) {
	w := start(t, e2e.Setup{})
	number, older := w.Fix()
	w.Repo.ClosePull(e2e.Writer, older.Number)
	w.Settle()
	w.Ask(number, "start over", model.WriteFile("other.txt", "other"))
	newer := w.Repo.Pulls()[1]
	w.Repo.ReopenIssue(e2e.Writer, older.Number)
	w.Settle()

	w.Ask(older.Number, "add a test", model.WriteFile("test.txt", "test"))
	equal(w, "the file in the older pull request", w.File(older.HeadRef, "test.txt"), "test")
	equal(w, "the file in the newer one", w.File(newer.HeadRef, "test.txt"), "")

	w.Model.Script("add a note", model.WriteFile("note.txt", "note"))
	w.answer(w.review(older.Number), "request_changes", "add a note")
	equal(w, "the requested change in the older pull request", w.File(older.HeadRef, "note.txt"), "note")
	equal(w, "the newer one's head", w.Repo.Pull(newer.Number).HeadSHA, newer.HeadSHA)

	equal(w, "review requests", len(w.cards("approve")), 2)
	w.approve(older.Number)
	w.approve(newer.Number)
}

// sendBackInVain requests changes, of which come a question, its answer, and no commit.
func (w world) sendBackInVain(card fakeslack.Message) {
	w.T.Helper()
	w.Model.Script("rename it", askPerson("To what?"))
	w.answer(card, "request_changes", "rename it")
	w.Model.Script("leave it after all", model.Say("I left it."))
	w.answer(w.onlyCard("reply", "To what?"), "reply", "leave it after all")
}

func TestAPullRequestIsUpForReviewAgainAfterAQuestionAndNoCommit(t *testing.T) {
	w := start(t, e2e.Setup{})
	_, pull := w.Fix()
	w.sendBackInVain(w.review(pull.Number))
	w.approve(pull.Number)
	equal(w, "requests left open", len(w.cards("approve")), 0)
}

func TestAHeldChangeIsUpForApprovalAgainAfterAQuestionAndNoCommit(t *testing.T) {
	w := start(t, e2e.Setup{Agent: "publish: hold"})
	w.Ask(w.Issue("Held"), "fix it", model.WriteFile("fix.txt", "fixed"))
	w.sendBackInVain(w.onlyCard("approve_push"))
	w.Click(e2e.WriterSlack, w.onlyCard("approve_push"), "approve_push")
	equal(w, "what was pushed", w.File(w.OnlyPull().HeadRef, "fix.txt"), "fixed")
	equal(w, "requests to push left open", len(w.cards("approve_push")), 0)
}

func TestAReopenedIssueHasItsReviewRequestBack(t *testing.T) {
	w := start(t, e2e.Setup{})
	number, pull := w.Fix()
	w.Repo.CloseIssue(e2e.Writer, number, fakegithub.NotPlanned)
	w.Settle()
	w.Repo.ReopenIssue(e2e.Writer, number)
	w.Settle()
	w.approve(pull.Number)
	equal(w, "requests left open", len(w.cards("approve")), 0)
}

func TestAPullRequestIsReadyForAsLongAsItsHeadIsApproved(t *testing.T) {
	w := start(t, e2e.Setup{})
	number, pull := w.Fix()
	w.approve(pull.Number)

	w.Repo.RefusePushes("Commits must have verified signatures.")
	w.Ask(number, "one more thing", model.WriteFile("more.txt", "more"))
	w.Contains(w.Status(number), "verified signatures")
	equal(w, "head after the refusal", w.OnlyPull().HeadSHA, pull.HeadSHA)
	equal(w, "draft after the refusal", w.OnlyPull().Draft, false)

	w.Repo.RefusePushes("")
	w.Comment(e2e.Writer, number, "@acme-coder retry")
	equal(w, "the file after the retry", w.File(pull.HeadRef, "more.txt"), "more")
	equal(w, "draft after the retry", w.OnlyPull().Draft, true)
}

func TestAReviewRequestReachesSomebodyWhoMayApprove(t *testing.T) {
	t.Parallel()
	for name, agent := range map[string]string{
		"no reviewers":            "second_person: true",
		"reviewers who only read": "second_person: true, reviewers: [" + e2e.Reader + "]",
	} {
		t.Run(name, func(t *testing.T) {
			w := start(t, e2e.Setup{Agent: agent})
			// GitHub lists this writer first, but Slack cannot reach them.
			w.Repo.Grant("aaron", fakegithub.Write)
			_, pull := w.Fix()
			var asked []string
			for _, card := range w.cards("approve", pull.URL) {
				if asked = append(asked, card.To); card.To == e2e.ColleagueSlack {
					w.Click(e2e.ColleagueSlack, card, "approve")
					equal(w, "draft after Approve", w.OnlyPull().Draft, false)
					return
				}
			}
			t.Errorf("the review request went to %q, and not to the other writer in Slack", asked)
		})
	}
}
