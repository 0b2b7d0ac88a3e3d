package inbox

import (
	"context"
	"fmt"

	"pilotfish/app/github"
	"pilotfish/app/store"
	"pilotfish/app/task"
	"pilotfish/templates"
)

// Apply readies or closes the pull request of a decided Item, and records the decision there.
func (in Inbox) Apply(ctx context.Context, job store.ApplyDecision, try store.Try) error {
	q := in.Store.Read(ctx)
	item, err := q.Item(job.ItemID)
	if err != nil {
		return err
	}
	t, err := q.Task(item.TaskID)
	if err != nil {
		return err
	}
	pull, err := pullOf(q, item)
	if err != nil {
		return err
	}
	view := templates.Decision{Item: item, Pull: pull}
	if pull.Own {
		err = in.InTurn(ctx, t.ID, func() error { return in.applyTo(ctx, in.Repo(t.Repo), item, &view) })
	}
	if err != nil {
		if !github.Permanent(err) && !try.Last {
			return err
		}
		view.Problem = in.Mask(err.Error())
	}
	text, err := templates.Render("decision", view)
	if err != nil {
		return err
	}
	return in.Store.Write(ctx, func(tx *store.Tx) error {
		tx.Enqueue(store.Reply{Key: fmt.Sprintf("decision:%d", item.ID), Repo: t.Repo, Thread: pull.Number, Text: text})
		return nil
	})
}

func (in Inbox) applyTo(ctx context.Context, repo *github.Repo, item *task.Item, view *templates.Decision) error {
	live, err := repo.Pull(ctx, view.Pull.Number)
	switch {
	case err != nil || !live.Open:
		return err
	case live.HeadSHA != item.SHA:
		view.Moved = true
		return nil
	case item.Verdict == task.Reject:
		return repo.ClosePull(ctx, live.Number)
	case live.Draft:
		return repo.MarkReady(ctx, live)
	}
	return nil
}
