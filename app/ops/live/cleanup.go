package live

import (
	"context"
	"errors"
	"slices"
	"time"

	"pilotfish/app/clients/github"
	"pilotfish/app/flow/lifecycle"
	"pilotfish/app/store"
	"pilotfish/app/store/jobs"
	"pilotfish/app/task"
	"pilotfish/templates"
)

// cleanUpLimit is each part's own time, so that a short --timeout leaves nothing behind.
const cleanUpLimit = 30 * time.Second

// cleanUp goes by what exists now, not by how far the steps came, and tries each part whatever became of the others.
func (c *check) cleanUp(ctx context.Context) {
	c.Limit = cleanUpLimit
	for _, remove := range []action{c.closeTask, c.awaitPublisher, c.closePull, c.deleteBranch, c.closeIssue, c.awaitCards} {
		c.step(ctx, "clean-up", remove)
	}
}

// closeTask does not leave that to the issue's webhook, which may be just what fails.
func (c *check) closeTask(ctx context.Context) (detail string, _ error) {
	tasks := lifecycle.Lifecycle{Store: c.db, Now: store.Now}
	// From here on no Run can start.
	withdrawn := c.db.Write(ctx, func(tx *store.Tx) error { return errors.Join(tx.Serialize(c.plan.Key()), tx.DeleteMark(c.plan.Key())) })
	run, err := c.db.Read(ctx).RunByKey(c.plan.Key())
	if run != nil {
		detail = templates.Say("live_task_closed", run.TaskID)
		err = tasks.Update(ctx, run.TaskID, func(e *lifecycle.Edit) error {
			e.Close(task.Closing{Status: task.Dropped, Reason: templates.Say("live_over"), Verdict: task.Closed})
			c.run, c.change = run, e.ChangeOf(run)
			return nil
		})
	}
	err = errors.Join(withdrawn, err)
	if err != nil {
		return "", templates.Refuse("live_task_left", err)
	}
	return detail, nil
}

// awaitPublisher lets a push that is under way end. A later try finds the Change discarded.
func (c *check) awaitPublisher(ctx context.Context) (string, error) {
	if c.change == nil {
		return "", nil
	}
	return c.await(ctx, func() (string, error) {
		if job, err := jobs.StandingOf(ctx, c.db.Jobs, jobs.PublishChange{ID: c.change.ID}); job.Running || err != nil {
			return "", waiting(templates.Say("live_push_unended", c.change.Target.Branch))
		}
		change, err := c.db.Read(ctx).Change(c.change.ID)
		if err == nil {
			c.change = change
		}
		return "", err
	})
}

func (c *check) closePull(ctx context.Context) (string, error) {
	if c.change == nil {
		return "", nil
	}
	pull, err := c.repo.FindPull(ctx, c.change.Target.Branch)
	// The server may have lost the reply to opening it, and GitHub's listings can lag.
	if known, unknown := c.db.Read(ctx).Pull(c.change.PullID); pull == nil && unknown == nil {
		pull, err = &github.Pull{Number: known.Number, URL: known.URL}, nil
	}
	switch {
	case err != nil:
		return "", templates.Refuse("live_pull_unknown", c.change.Target.Branch, err)
	case pull == nil:
		return "", nil
	case pull.Merged:
		return "", templates.Refuse("live_merged", pull.URL, task.LiveFile)
	}
	if err := c.repo.ClosePull(ctx, pull.Number); err != nil {
		return "", templates.Refuse("live_left_open", pull.URL, err)
	}
	return templates.Say("live_closed", pull.URL), nil
}

// deleteBranch deletes nothing but the check's own commit.
func (c *check) deleteBranch(ctx context.Context) (string, error) {
	if c.change == nil {
		return "", nil
	}
	name := c.change.Target.Branch
	branch, err := c.repo.Branch(ctx, name)
	switch {
	case errors.Is(err, github.ErrNotFound):
		return "", nil
	case err == nil && branch.SHA != c.change.HeadSHA:
		return "", templates.Refuse("live_branch_moved", name)
	case err == nil:
		err = c.repo.DeleteBranch(ctx, name)
	}
	if err != nil {
		return "", templates.Refuse("live_branch_left", name, err)
	}
	return templates.Say("live_deleted", name), nil
}

func (c *check) closeIssue(ctx context.Context) (string, error) {
	if !c.asked {
		return "", nil
	}
	if c.issue.Number == 0 {
		// The hour allows for GitHub's clock.
		found, err := c.repo.FindIssue(ctx, c.plan.Marker(), c.began.Add(-time.Hour))
		if err != nil {
			return "", templates.Refuse("live_issue_unknown", c.plan.Title, err)
		} else if found == nil {
			return "", nil
		}
		c.issue = *found
	}
	if err := c.repo.CloseIssue(ctx, c.issue.Number); err != nil {
		return "", templates.Refuse("live_left_open", c.issue.URL, err)
	}
	return templates.Say("live_closed", c.issue.URL), nil
}

// awaitCards waits for the server to edit the cards that it has posted.
func (c *check) awaitCards(ctx context.Context) (string, error) {
	if c.run == nil {
		return "", nil
	}
	posted := func() ([]*store.Post, error) {
		cards, err := c.db.Read(ctx).Cards(c.run.TaskID)
		return slices.DeleteFunc(cards, func(card *store.Post) bool { return card.RemoteID == "" }), err
	}
	return c.await(ctx, func() (string, error) {
		cards, err := posted()
		if len(cards) == 0 {
			return "", err
		}
		for _, card := range cards {
			if job, err := jobs.StandingOf(ctx, c.db.Jobs, jobs.ReportItem{ID: card.ItemID}); job.Pending || err != nil {
				return "", waiting(templates.Say("live_card_left"))
			}
		}
		// An edit that Slack refused leaves its card with no Digest.
		if cards, err = posted(); slices.ContainsFunc(cards, func(card *store.Post) bool { return card.Digest == "" }) {
			return "", templates.Refuse("live_card_left")
		}
		return templates.Say("live_settled"), err
	})
}
