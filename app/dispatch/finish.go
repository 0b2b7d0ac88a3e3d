package dispatch

import (
	"cmp"
	"context"
	"slices"
	"time"

	"pilotfish/app/store"
	"pilotfish/app/task"
	"pilotfish/runner/protocol"
	"pilotfish/templates"
)

const answerLimit = 200_000

// Finish ends an attempt. Its Change is stored in the same transaction, before anything is pushed.
func (d *Dispatcher) Finish(ctx context.Context, lease protocol.Lease, result protocol.Result) error {
	answer, failure := d.Mask(result.Answer), d.Mask(result.Failure)
	err := d.withLease(ctx, lease, func(tx *store.Tx, _ *task.Task, run *task.Run) error {
		run.Answer, run.Usage, run.Target.StartSHA = task.Shorten(answer, answerLimit), result.Usage, result.StartSHA
		if run.Stop != "" {
			return end(tx, run, task.Canceled, "")
		}
		if result.Outcome == protocol.Completed {
			return complete(tx, run, result.Change)
		}
		if result.Change != nil {
			if err := keep(tx, run, task.Kept, result.Change); err != nil {
				return err
			}
		}
		if result.Outcome == protocol.Interrupted {
			return requeue(tx, run, templates.Say("waiting_after_restart"), time.Time{})
		}
		return end(tx, run, task.Failed, task.Shorten(cmp.Or(failure, templates.Say("failed_silently")), 4000))
	})
	if err == nil {
		d.Log.Info("run finished", "run", lease.RunID, "attempt", lease.Attempt, "outcome", result.Outcome, "failure", failure)
	}
	return err
}

func complete(tx *store.Tx, run *task.Run, change *protocol.Change) (err error) {
	if err := end(tx, run, task.Completed, ""); err != nil {
		return err
	}
	if change == nil {
		if change, err = finishedEarlier(tx, run); err != nil {
			return err
		}
	}
	if change != nil {
		return keep(tx, run, task.Publishing, change)
	}
	return askAboutAnswer(tx, run)
}

// finishedEarlier is the work of an unfinished attempt, to which this one had nothing to add.
func finishedEarlier(tx *store.Tx, run *task.Run) (*protocol.Change, error) {
	if run.Target.BuiltOn == 0 {
		return nil, nil
	}
	change, err := tx.Change(run.Target.BuiltOn)
	if err != nil || change.State != task.Kept {
		return nil, err
	}
	bundle, err := tx.Bundle(change.ID)
	return &protocol.Change{HeadSHA: change.HeadSHA, Bundle: bundle}, err
}

// askAboutAnswer asks for a review of a Run that changed nothing. If changes had been requested,
// and the Agent explains instead, the pull request is up for review again as it is.
func askAboutAnswer(tx *store.Tx, run *task.Run) error {
	items, err := tx.Items(run.TaskID)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(items, func(item *task.Item) bool { return item.Kind == task.ReviewChange })
	if i < 0 || items[i].Verdict != task.RequestChanges || items[i].SHA != run.Target.StartSHA || run.Target.Pull == 0 {
		return tx.Ask(task.ReviewAnswer, run, nil)
	}
	change, err := tx.Change(items[i].ChangeID)
	if err != nil {
		return err
	}
	return tx.Ask(task.ReviewChange, run, change)
}

func keep(tx *store.Tx, run *task.Run, state task.ChangeState, made *protocol.Change) error {
	change := &task.Change{TaskID: run.TaskID, RunID: run.ID, State: state, Target: run.Target, HeadSHA: made.HeadSHA}
	if err := tx.MoveChange(change, state); err != nil {
		return err
	}
	return tx.SaveBundle(change.ID, made.Bundle)
}

// end gives a Run its final state. A request to stop outranks a failure.
func end(tx *store.Tx, run *task.Run, state task.State, failure string) error {
	if run.Stop != "" {
		state, failure = task.Canceled, ""
	}
	run.Failure = failure
	if err := run.Move(state, store.Now()); err != nil {
		return err
	}
	if err := tx.SaveRun(run); err != nil || state != task.Failed {
		return err
	}
	return tx.Ask(task.Failure, run, nil)
}

func requeue(tx *store.Tx, run *task.Run, why string, notBefore time.Time) error {
	if run.Stop != "" {
		return end(tx, run, task.Canceled, "")
	}
	if err := run.Move(task.Queued, store.Now()); err != nil {
		return err
	}
	run.Waiting, run.NotBefore = why, notBefore
	return tx.SaveRun(run)
}
