package fakegithub_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	gh "github.com/google/go-github/v66/github"

	"pilotfish/app/demo/fake/fakegithub"
)

func TestWebhooksAreSignedOrderedAndRecorded(t *testing.T) {
	w := setUp(t)
	type received struct {
		guid  string
		event any
	}
	got := make(chan received, 100)
	receiver := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		payload, err := gh.ValidatePayload(r, []byte(w.WebhookSecret))
		if err != nil {
			t.Error(err)
		}
		w.repo.Issues() // would hang if the state were locked
		got <- received{gh.DeliveryID(r), must(gh.ParseWebHook(gh.WebHookType(r), payload))}
		rw.WriteHeader(http.StatusAccepted)
	}))
	defer receiver.Close()
	w.SetWebhookURL(receiver.URL)

	w.repo.OpenIssue("octocat", fakegithub.NewIssue{Title: "Two", Labels: []string{"agent:coder"}, Assignees: []string{"hubot"}})
	w.expect(201, w.token(""), "POST", comments, hello)
	w.repo.EditComment("octocat", w.repo.Comments(1)[0].ID, "Changed")
	missed := w.Deliveries()[0]
	w.Redeliver(missed.GUID)
	ok(t, w.Flush(t.Context()))

	equal(t, w.events(), "issues.opened issues.labeled issues.assigned issue_comment.created issue_comment.edited issues.opened")
	equal(t, w.Deliveries()[0].Status, 0)
	var events []any
	for _, d := range w.Deliveries()[1:] {
		r := <-got
		equal(t, r.guid, d.GUID)
		equal(t, d.Status, http.StatusAccepted)
		equal(t, d.GUID == missed.GUID, d.Redelivery)
		events = append(events, r.event)
	}
	opened := events[0].(*gh.IssuesEvent)
	equal(t, opened.GetInstallation().GetID(), w.repo.InstallationID)
	equal(t, opened.GetRepo().GetID(), w.repo.ID)
	equal(t, opened.GetIssue().Labels[0].GetName(), "agent:coder")
	equal(t, events[1].(*gh.IssuesEvent).GetLabel().GetName(), "agent:coder")
	equal(t, events[2].(*gh.IssuesEvent).GetAssignee().GetLogin(), "hubot")
	equal(t, events[3].(*gh.IssueCommentEvent).GetSender().GetType(), "Bot")
	equal(t, events[4].(*gh.IssueCommentEvent).GetChanges().GetBody().GetFrom(), "Hello")
}

func TestOnlyRealChangesSendEvents(t *testing.T) {
	w := setUp(t)
	for _, act := range []func(string, int, string){w.repo.Assign, w.repo.Unassign, w.repo.Label, w.repo.Unlabel, w.repo.EditIssue} {
		act("octocat", 1, "hubot")
		act("octocat", 1, "hubot")
	}
	w.repo.CloseIssue("octocat", 1, fakegithub.NotPlanned)
	w.repo.CloseIssue("octocat", 1, fakegithub.Completed)
	w.repo.ReopenIssue("octocat", 1)
	equal(t, w.events(), "issues.assigned issues.unassigned issues.labeled issues.unlabeled issues.edited issues.closed issues.reopened")
}
