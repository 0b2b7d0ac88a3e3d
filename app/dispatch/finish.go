package dispatch

import (
	"cmp"
	"context"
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
		run.Answer, run.Target.StartSHA = task.Shorten(answer, answerLimit), result.StartSHA
		if err := tx.Charge(run, result.Usage); err != nil {
			return err
		}
		if run.Stop != "" {
			return end(tx, run, task.Canceled, "")
		}
		if run.Target.ReadOnly {
			result.Change = nil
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
	if asked, err := tx.AskAgain(run); asked || err != nil {
		return err
	}
	return tx.Ask(task.ReviewAnswer, run, nil)
}

// finishedEarlier is the work of an unfinished attempt, to which this one had nothing to add.
func finishedEarlier(tx *store.Tx, run *task.Run) (*protocol.Change, error) {
	if run.Target.BuiltOn == 0 || run.Target.ReadOnly {
		return nil, nil
	}
	change, err := tx.Change(run.Target.BuiltOn)
	// A question about unfinished work does not make it finished.
	if err != nil || change.State != task.Kept || change.RunID != run.ID && run.Trigger != task.ByRetry {
		return nil, err
	}
	bundle, err := tx.Bundle(change.ID)
	return &protocol.Change{HeadSHA: change.HeadSHA, Bundle: bundle}, err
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
	if err := tx.SaveRun(run); err != nil || state == task.Completed {
		return err
	}
	if _, err := tx.AskAgain(run); err != nil || state == task.Canceled {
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
