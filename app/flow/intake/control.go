package intake

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"pilotfish/app/store"
	"pilotfish/app/task"
	"pilotfish/templates"
)

// Order is a person's word about one Agent's work on a Task.
type Order struct {
	// Key names the act, so that it counts once.
	Key    string
	TaskID int64
	// ItemID and RunID name what a button was for, if one was pressed.
	ItemID, RunID int64
	Agent         string
	By            task.Person
	On            task.Surface
	// At is when it was given, for an order that may have come late. It does not stop what was asked for afterwards.
	At time.Time
}

// clockSlack allows for GitHub's whole seconds, and for its clock's difference from ours.
const clockSlack = 2 * time.Second

// obey checks the person's access, and carries the order out once.
func (in Intake) obey(ctx context.Context, o Order, act func(*store.Tx, *task.Task) error) error {
	t, err := in.Store.Read(ctx).Task(o.TaskID)
	if err != nil {
		return err
	}
	if err := in.Authorize(ctx, t.Repo, o.By.Login); err != nil {
		return err
	}
	return in.Store.WithTask(ctx, o.TaskID, func(tx *store.Tx, t *task.Task) error {
		if isNew, err := tx.Once(o.Key); !isNew {
			return repeatOr(err)
		}
		return act(tx, t)
	})
}

// Stop cancels an Agent's waiting and running work on a Task, and ends the Task's workflow.
func (in Intake) Stop(ctx context.Context, o Order) error {
	return in.obey(ctx, o, func(tx *store.Tx, t *task.Task) error {
		runs, err := tx.UnendedRuns(t.ID)
		if err != nil {
			return err
		}
		agent := o.agentOn(t)
		runs = slices.DeleteFunc(runs, func(r *task.Run) bool { return r.Agent != agent || o.RunID != 0 && r.ID != o.RunID })
		all := len(runs)
		runs = slices.DeleteFunc(runs, func(r *task.Run) bool { return !o.At.IsZero() && r.RequestedAt.After(o.At.Add(clockSlack)) })
		if len(runs) == 0 && all > 0 {
			return templates.Refuse("stop_overtaken", o.Agent)
		}
		if len(runs) == 0 && (t.Workflow == nil || t.Workflow.Step().Agent != agent || o.RunID != 0) {
			return templates.Refuse("nothing_to_stop", o.Agent)
		}
		for _, run := range runs {
			if err := tx.CancelRun(run, templates.Say("stopped_by", o.By.Login)); err != nil {
				return err
			}
			if err := tx.Audit(store.Audit{Login: o.By.Login, Surface: o.On, Action: "stop", RunID: run.ID}); err != nil {
				return err
			}
		}
		if t.Workflow != nil {
			return abandon(tx, t, o)
		}
		return nil
	})
}

// Retry publishes a stuck Change again, or repeats the Agent's last Run if nothing came of it.
// Unless the order names an Item, the newest failure is meant.
func (in Intake) Retry(ctx context.Context, o Order) error {
	return in.obey(ctx, o, func(tx *store.Tx, t *task.Task) error {
		o.Agent = o.agentOn(t)
		if last, err := tx.LastRunOf(t.ID, o.Agent); err != nil {
			return err
		} else if o.RunID != 0 && last != nil && last.ID != o.RunID {
			return templates.Refuse("retry_outdated", last.ID)
		}
		items, err := tx.OpenItems(t.ID)
		if err != nil {
			return err
		}
		i := slices.IndexFunc(items, func(i *task.Item) bool {
			return i.Kind == task.Failure && i.Agent == o.Agent && (o.ItemID == 0 || o.ItemID == i.ID)
		})
		if i < 0 {
			return in.repeat(tx, t, o)
		}
		items[i].Settle(task.Retry, o.By.Login, o.On, store.Now())
		if err := tx.SaveItem(items[i]); err != nil {
			return err
		}
		if items[i].ChangeID == 0 {
			return in.repeat(tx, t, o)
		}
		change, err := tx.Change(items[i].ChangeID)
		if err != nil {
			return err
		}
		if change.State != task.Stuck {
			return templates.Refuse("nothing_to_retry", o.Agent)
		}
		if len(change.Conflicts) > 0 {
			return in.repeat(tx, t, o)
		}
		change.Problem = ""
		return tx.MoveChange(change, task.Publishing)
	})
}

func (in Intake) repeat(tx *store.Tx, t *task.Task, o Order) error {
	runs, err := tx.Runs(t.ID)
	if err != nil {
		return err
	}
	runs = slices.DeleteFunc(runs, func(r *task.Run) bool { return r.Agent != o.Agent })
	if len(runs) == 0 {
		return templates.Refuse("nothing_to_retry", o.Agent)
	}
	last := runs[len(runs)-1]
	change, err := tx.ChangeOf(last.ID)
	if err != nil {
		return err
	}
	kept, err := tx.ChangesIn(t.ID, task.Kept)
	if err != nil {
		return err
	}
	// A question may have come between unfinished work and its retry.
	if last.State == task.Completed && change == nil && len(kept) > 0 {
		if last, err = tx.Run(kept[0].RunID); err != nil {
			return err
		}
	}
	if !last.State.Ended() || last.State == task.Completed && (change == nil || change.State != task.Discarded && change.State != task.Stuck) {
		return templates.Refuse("nothing_to_retry", o.Agent)
	}
	if last.ChatID != 0 && !strings.EqualFold(last.Requester.Login, o.By.Login) {
		return templates.Refuse("nothing_to_retry", o.Agent)
	}
	agent, err := in.AgentFor(t.Repo, o.Agent, o.By.Login)
	if err != nil {
		return err
	}
	brief, err := tx.Brief(last.ID)
	if err != nil {
		return err
	}
	run := &task.Run{Trigger: task.ByRetry, Requester: o.By, Request: last.Request, Thread: last.Thread, RequestedAt: cmp.Or(o.At.UTC(), store.Now()), ChatID: last.ChatID, Mode: last.Mode}
	again := task.Request{By: o.By, Text: last.Request, Subject: task.Subject{Number: last.Thread}, Trigger: task.ByRetry}
	if run.Launch, err = in.launch(tx.Queries, t, agent, again); err != nil {
		return err
	}
	return queue(tx, t, agent, run, brief)
}
