// Package inbox takes people's decisions, from every surface, and carries them out.
package inbox

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"pilotfish/app/flow"
	"pilotfish/app/flow/intake"
	"pilotfish/app/store"
	"pilotfish/app/store/jobs"
	"pilotfish/app/task"
	"pilotfish/templates"
)

// Inbox decides Items.
type Inbox struct{ *flow.Parts }

// Decide settles an Item. The first decision wins; a later one gets a task.Refusal,
// or intake.ErrRepeat if it is the same person's same verdict.
func (in Inbox) Decide(ctx context.Context, d task.Decision) error {
	if err := intake.Intake(in).Fresh(ctx, d.Key); err != nil {
		return err
	}
	q := in.Store.Read(ctx)
	item, err := q.Item(d.ItemID)
	if err != nil {
		return err
	}
	t, err := q.Task(item.TaskID)
	if err != nil {
		return err
	}
	if err := in.Authorize(ctx, t.Repo, d.By.Login); err != nil {
		return err
	}
	if err := offered(item, d); err != nil {
		return err
	}
	if err := in.mayAccept(ctx, item, d); err != nil {
		return err
	}
	switch d.Verdict {
	case task.Retry:
		return intake.Intake(in).Retry(ctx, intake.Order{Key: d.Key, TaskID: t.ID, ItemID: item.ID, Agent: item.Agent, By: d.By, On: d.On})
	case task.RequestChanges, task.Reply:
		return in.followUp(ctx, t, item, d)
	}
	moved := false
	err = in.InTurn(ctx, t.ID, func() (err error) {
		if moved, err = in.checkHead(ctx, t, item); err != nil {
			return err
		}
		return in.Store.WithTask(ctx, t.ID, func(tx *store.Tx, t *task.Task) error {
			if err := settle(tx, d); err != nil {
				return err
			}
			if _, err := tx.Once(d.Key); err != nil {
				return err
			}
			return conclude(tx, t, item, d)
		})
	})
	// The push may never have been heard of, and the new head needs its own Item.
	if pull, _ := pullOf(q, item); moved && pull != nil {
		return cmp.Or(in.Pushed(ctx, t.Repo, pull.Number), err)
	}
	return err
}

func offered(item *task.Item, d task.Decision) error {
	switch {
	case d.SHA != "" && !item.Names(d.SHA):
		return templates.Refuse("item_not_this")
	case item.Offers(d.Verdict):
		return nil
	case item.Open():
		return templates.Refuse("not_offered")
	case item.Verdict == d.Verdict && strings.EqualFold(item.DecidedBy, d.By.Login) && d.Text == "":
		return intake.ErrRepeat
	default:
		return templates.Refuse("already_settled", templates.Settled(item))
	}
}

func settle(tx *store.Tx, d task.Decision) error {
	item, err := tx.Item(d.ItemID)
	if err != nil {
		return err
	}
	if err := offered(item, d); err != nil {
		return err
	}
	item.Settle(d.Verdict, d.By.Login, d.On, store.Now())
	return tx.SaveItem(item)
}

// pullOf is the pull request that an Item's Change went to, or nil.
func pullOf(q store.Queries, item *task.Item) (*task.Pull, error) {
	if item.Kind != task.ReviewChange {
		return nil, nil
	}
	change, err := q.Change(item.ChangeID)
	if err != nil {
		return nil, err
	}
	return q.Pull(change.PullID)
}

// checkHead refuses a decision about a commit that is no longer the pull request's head.
func (in Inbox) checkHead(ctx context.Context, t *task.Task, item *task.Item) (moved bool, err error) {
	pull, err := pullOf(in.Store.Read(ctx), item)
	if pull == nil {
		return false, err
	}
	live, err := in.Repo(t.Repo).Pull(ctx, pull.Number)
	switch {
	case err != nil:
		return false, err
	case !live.Open:
		return false, templates.Refuse("pull_not_open")
	case live.HeadSHA != item.SHA:
		return true, templates.Refuse("head_moved", templates.Short(item.SHA), templates.Short(live.HeadSHA))
	}
	return false, nil
}

// conclude does to the Task what an approval or a rejection means for it.
func conclude(tx *store.Tx, t *task.Task, item *task.Item, d task.Decision) error {
	closing := store.Closing{
		Status: task.Dropped, Reason: templates.Say("rejected_by", d.By.Login), Verdict: task.Closed, By: d.By.Login, On: d.On,
	}
	if d.Verdict == task.Reject || d.Verdict == task.ApproveMerge {
		t.Workflow = nil
	}
	if item.Kind == task.HeldChange {
		change, err := tx.Change(item.ChangeID)
		if err != nil {
			return err
		}
		if change.State != task.Held {
			return templates.Refuse("not_held")
		}
		if d.Verdict == task.ApprovePush {
			change.Released, change.Problem = true, ""
			return tx.MoveChange(change, task.Publishing)
		}
		if err := discard(tx, t, closing.Reason); err != nil {
			return err
		}
	}
	if item.Kind == task.ReviewChange {
		tx.Enqueue(jobs.ApplyDecision{ItemID: item.ID})
		if d.Verdict.Accepts() {
			return nil
		}
		return tx.CloseTask(t, closing)
	}
	// An answer or an unpushed Change speaks for the whole Task only when nothing else goes on in it.
	if busy, err := tx.Busy(t.ID); busy || t.Workflow != nil || err != nil {
		return err
	}
	if d.Verdict == task.Approve {
		closing.Status = task.Done
	}
	return tx.CloseTask(t, closing)
}

// discard drops a Task's unpushed work, and stops the Runs that build on it.
func discard(tx *store.Tx, t *task.Task, reason string) error {
	runs, err := tx.UnendedRuns(t.ID)
	if err != nil {
		return err
	}
	for _, run := range runs {
		if run.State.Leased() {
			err = errors.Join(err, tx.CancelRun(run, reason))
		}
	}
	return errors.Join(err, tx.Discard(t.ID, reason))
}

// followUp starts the Run that a request for changes, or an answer, calls for.
func (in Inbox) followUp(ctx context.Context, t *task.Task, item *task.Item, d task.Decision) error {
	if strings.TrimSpace(d.Text) == "" {
		return templates.Refuse("changes_unsaid")
	}
	run, err := in.Store.Read(ctx).Run(item.RunID)
	if err != nil {
		return err
	}
	trigger := task.ByChanges
	if d.Verdict == task.Reply {
		trigger = task.ByAnswer
	}
	starter := intake.Intake(in)
	pull, err := in.Store.Read(ctx).CurrentPull(t.ID)
	if run.Thread == 0 && pull.IsOpen() {
		run.Thread = pull.Number
	}
	var subject task.Subject
	if run.Thread != 0 && err == nil {
		subject, err = starter.SubjectOf(ctx, t.Repo, run.Thread)
	}
	if err != nil {
		return err
	}
	_, err = starter.Start(ctx, task.Request{
		Key: d.Key, Repo: t.Repo, Subject: subject, TaskID: t.ID, Agent: item.Agent,
		Trigger: trigger, By: d.By, Text: d.Text, At: store.Now(), Unseen: true,
	}, func(tx *store.Tx, _ *task.Task) error { return settle(tx, d) })
	return err
}

// Named finds the open Item of a Task that a person means by a SHA.
func (in Inbox) Named(ctx context.Context, taskID int64, agent, sha string) (*task.Item, error) {
	items, err := in.Store.Read(ctx).Items(taskID)
	if err != nil {
		return nil, err
	}
	var named, waiting *task.Item
	for _, item := range items {
		if item.Agent != agent || item.Kind == task.Failure || item.Kind == task.Question {
			continue
		}
		if waiting == nil && item.Open() {
			waiting = item
		}
		if !item.Names(sha) {
			continue
		}
		if named != nil && named.SHA != item.SHA {
			return nil, templates.Refuse("sha_ambiguous", sha)
		}
		// An answer about a commit shares its SHA with the review of that commit, which comes first.
		if named == nil || item.Open() && (!named.Open() || item.ChangeID != 0) {
			named = item
		}
	}
	switch {
	case named != nil && (named.Open() || waiting == nil):
		return named, nil
	case waiting != nil:
		return nil, templates.Refuse("other_sha_waits", templates.Approval(waiting))
	default:
		return nil, templates.Refuse("nothing_to_approve", agent)
	}
}
