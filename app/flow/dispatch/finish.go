package dispatch

import (
	"cmp"
	"context"
	"errors"
	"time"

	"pilotfish/app/flow/intake"
	"pilotfish/app/store"
	"pilotfish/app/store/jobs"
	"pilotfish/app/task"
	"pilotfish/runner/protocol"
	"pilotfish/templates"
)

const answerLimit = 200_000

// Finish ends an attempt. Its Change is stored in the same transaction, before anything is pushed.
func (d *Dispatcher) Finish(ctx context.Context, lease protocol.Lease, result protocol.Result) error {
	answer, failure := d.Mask(result.Answer), d.Mask(result.Failure)
	err := d.withLease(ctx, lease, func(tx *store.Tx, t *task.Task, run *task.Run) error {
		if run.Trigger != task.ByRebase {
			run.Answer = task.Shorten(answer, answerLimit)
		}
		run.Target.StartSHA, run.Checks = result.StartSHA, d.checks(result.Checks)
		if result.Rebased {
			run.Target.Since = ""
		}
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
			return d.complete(tx, t, run, result)
		}
		if result.Change != nil {
			if err := keep(tx, run, task.Kept, result); err != nil {
				return err
			}
		}
		if result.Outcome == protocol.Limited {
			return awaitProvider(tx, run, result.Wait, failure)
		}
		if result.Outcome == protocol.Lapsed {
			return lose(tx, run, templates.Say("waiting_after_restart"))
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

func (d *Dispatcher) checks(reported []protocol.Check) (checks []task.Check) {
	for _, c := range reported[:min(len(reported), 30)] {
		checks = append(checks, task.Check{
			Command: task.Shorten(d.Mask(c.Command), 200), Setup: c.Setup, ExitCode: c.ExitCode, Tail: task.Shorten(d.Mask(c.Tail), 4000),
		})
	}
	return checks
}

func (d *Dispatcher) complete(tx *store.Tx, t *task.Task, run *task.Run, result protocol.Result) error {
	outputs, err := tx.Outputs(run)
	if err != nil {
		return err
	}
	if err := end(tx, run, task.Completed, ""); err != nil {
		return err
	}
	if run.Target.Pull != 0 && run.Trigger != task.ByRebase && run.ChatID == 0 {
		tx.Enqueue(jobs.ReportReview{RunID: run.ID})
	}
	if wish := task.LastOutput(outputs, task.OutStatus); wish != nil {
		t.Wish = task.Status(wish.Target)
	}
	if question := task.LastOutput(outputs, task.OutQuestion); question != nil {
		if result.Change != nil {
			if err := keep(tx, run, task.Kept, result); err != nil {
				return err
			}
		}
		return tx.Open(&task.Item{Kind: task.Question, Question: question.Body}, run)
	}
	handed, err := d.handOver(tx, t, run, task.LastOutput(outputs, task.OutHandOver))
	if err != nil {
		return err
	}
	return submit(tx, run, result, handed)
}

// handOver queues the next Agent's Run. If that is refused after all, the comment says why.
func (d *Dispatcher) handOver(tx *store.Tx, t *task.Task, run *task.Run, to *task.Output) (bool, error) {
	if to == nil {
		return false, nil
	}
	err := intake.Intake{Parts: d.Parts}.Continue(tx, t, run, &task.Run{Agent: to.Target, Trigger: task.ByHandOver, Request: to.Body, Hops: run.Hops + 1})
	note := templates.Say("handed_over", to.Target)
	refusal, refused := errors.AsType[task.Refusal](err)
	if refused {
		note = string(refusal)
	} else if err != nil {
		return false, err
	}
	run.Notes = append(run.Notes, note)
	return !refused, tx.SaveRun(run)
}

// submit has a completed Run's work published, or its answer reviewed.
func submit(tx *store.Tx, run *task.Run, result protocol.Result, handedOver bool) (err error) {
	if result.Change == nil && result.Rebased {
		// Somebody has pushed the same work meanwhile.
		if err := tx.Discard(run.TaskID, templates.Say("nothing_left")); err != nil {
			return err
		}
	} else if result.Change == nil {
		if result.Change, err = finishedEarlier(tx, run); err != nil {
			return err
		}
	}
	if result.Change != nil {
		return keep(tx, run, task.Publishing, result)
	}
	if asked, err := tx.AskAgain(run); asked || handedOver || run.ChatID != 0 || err != nil {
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
	if err != nil || change.State != task.Kept || change.RunID != run.ID && !run.Trigger.Resumes() {
		return nil, err
	}
	bundle, err := tx.Bundle(change.ID)
	return &protocol.Change{HeadSHA: change.HeadSHA, Bundle: bundle}, err
}

func keep(tx *store.Tx, run *task.Run, state task.ChangeState, result protocol.Result) error {
	change := &task.Change{TaskID: run.TaskID, RunID: run.ID, State: state, Target: run.Target, HeadSHA: result.Change.HeadSHA, Conflicts: result.Conflicts}
	if err := tx.MoveChange(change, state); err != nil {
		return err
	}
	return tx.SaveBundle(change.ID, result.Change.Bundle)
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
	tx.CountMove(run)
	if err := tx.SaveRun(run); err != nil || state == task.Completed {
		return err
	}
	if _, err := tx.AskAgain(run); err != nil || state == task.Canceled || run.ChatID != 0 {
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
