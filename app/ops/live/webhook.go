package live

import (
	"cmp"
	"context"
	"net/http"
	"strings"
	"time"

	"pilotfish/app/clients/github"
	"pilotfish/app/store"
	"pilotfish/app/task"
	"pilotfish/templates"
)

// openIssue registers the check first, for as long as the steps up to intake may take.
func (c *check) openIssue(ctx context.Context) (string, error) {
	c.began = store.Now()
	last, err := c.db.Read(ctx).RecentDeliveries(1)
	if err != nil {
		return "", err
	} else if len(last) > 0 {
		c.before = last[0].ID
	}
	if _, err := c.db.Mark(ctx, c.plan.Key(), c.began.Add(3*c.Limit)); err != nil {
		return "", err
	}
	// An interrupted request could take effect after the clean-up has looked for it.
	asking, cancel := context.WithTimeout(context.WithoutCancel(ctx), c.Limit)
	defer cancel()
	c.issue, err = c.repo.CreateIssue(asking, github.NewIssue{Title: c.plan.Title, Body: c.plan.Marker() + "\n" + templates.Say("live_body", c.plan.Login)})
	if c.asked = !github.Permanent(err); !c.asked {
		return "", templates.Refuse("live_no_issue", err)
	}
	return c.issue.URL, err
}

// webhook passes only when the server has stored the event. GitHub's record says why it has not.
func (c *check) webhook(ctx context.Context) (string, error) {
	asking, others := pace{time.Now()}, map[int64]bool{}
	verdict := error(waiting(templates.Say("live_hook_unsent")))
	return c.await(ctx, func() (_ string, err error) {
		if asking.due() {
			verdict = cmp.Or(c.recorded(ctx, others), verdict)
		}
		// This comes second: an event whose answer was too late for GitHub has still arrived.
		if c.delivery, err = c.db.Read(ctx).DeliveryWith(c.plan.Token, c.before); c.delivery == nil {
			return "", cmp.Or(err, verdict)
		}
		return templates.Say("live_arrived", c.delivery.GUID), nil
	})
}

// recorded is what GitHub's record says of the issue's event, or nil if it has none yet. others gathers the deliveries of other issues.
func (c *check) recorded(ctx context.Context, others map[int64]bool) error {
	attempts, err := c.app.Deliveries(ctx, c.issue.UpdatedAt.Add(-10*time.Second))
	if err != nil {
		return waiting(templates.Say("live_other_fault", err))
	}
	for _, attempt := range attempts {
		if attempt.Event != "issues" || attempt.Action != "opened" || others[attempt.ID] {
			continue
		}
		sent, err := c.app.Exchange(ctx, attempt.ID)
		if err != nil {
			return waiting(templates.Say("live_other_fault", err))
		}
		// A relay's address may carry a token.
		url, _, _ := strings.Cut(sent.URL, "?")
		switch {
		case !strings.Contains(sent.Payload, c.plan.Token):
			others[attempt.ID] = true
		case !attempt.OK:
			return templates.Refuse("live_hook_failed", url, sent.Status, templates.Markdown(fixFor(attempt.Status)))
		case strings.HasPrefix(sent.Reply, "ignored: "):
			return templates.Refuse("live_hook_ignored", url, task.Shorten(strings.TrimSpace(sent.Reply), 100))
		default:
			// A relay answers first, and passes the event on afterwards.
			return waiting(templates.Say("live_hook_elsewhere", url))
		}
	}
	return nil
}

// fixFor goes by the status that GitHub got, which is 0 if it got none.
func fixFor(status int) string {
	switch {
	case status == 0:
		return templates.Say("live_fix_unreached")
	case status == http.StatusUnauthorized:
		return templates.Say("live_fix_secret")
	case status == http.StatusForbidden:
		return templates.Say("live_fix_barred")
	case status/100 == 3, status == http.StatusNotFound, status == http.StatusMethodNotAllowed:
		return templates.Say("live_fix_address")
	case status/100 == 5:
		return templates.Say("live_fix_behind")
	}
	return templates.Say("live_fix_answer")
}
