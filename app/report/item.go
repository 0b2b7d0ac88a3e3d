package report

import (
	"context"
	"fmt"

	"pilotfish/app/github"
	"pilotfish/app/slack"
	"pilotfish/app/store"
	"pilotfish/app/task"
	"pilotfish/templates"
)

// Item tells the responsible person about an Item, and keeps its Slack message up to date.
func (r Reporter) Item(ctx context.Context, job store.ReportItem, _ store.Try) error {
	key := fmt.Sprintf("item:%d", job.ID)
	return r.Store.Exclusive(ctx, "post:"+key, func() error {
		item, err := r.Store.Read(ctx).Item(job.ID)
		if err != nil {
			return err
		}
		v, err := r.view(ctx, item.RunID, item)
		if err != nil {
			return err
		}
		var direct bool
		var slackErr error
		if r.Slack != nil {
			direct, slackErr = r.keepCard(ctx, key, v)
		}
		// A linked person's message is only late while Slack is down.
		if direct && !slack.Permanent(slackErr) || !item.Open() {
			return slackErr
		}
		if err := r.notifyOnGitHub(ctx, v); err != nil {
			return err
		}
		return slackErr
	})
}

// notifyOnGitHub reaches somebody who gets no Slack message, since an edited comment notifies nobody.
func (r Reporter) notifyOnGitHub(ctx context.Context, v templates.Run) error {
	key := fmt.Sprintf("notice:%d", v.Item.ID)
	if done, err := r.Store.Read(ctx).Seen(key); done || err != nil {
		return err
	}
	requested := false
	// Asking again for a review that is still pending would notify nobody.
	if v.Item.Kind == task.ReviewChange && v.Run.Target.Pull == 0 {
		err := r.Repo(v.Task.Repo).RequestReview(ctx, v.Pull.Number, v.Item.Responsible)
		if requested = err == nil; !requested && !github.Permanent(err) {
			return err
		}
	}
	text, err := templates.Render("notice", v)
	if err != nil {
		return err
	}
	return r.Store.Write(ctx, func(tx *store.Tx) error {
		if !requested {
			tx.Enqueue(store.Reply{Key: key, Repo: v.Task.Repo, Thread: v.Run.Thread, Text: text})
		}
		_, err := tx.Once(key)
		return err
	})
}
