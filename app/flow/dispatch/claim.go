// Package dispatch leases Runs to Computers, and is the server's side of the runner protocol.
package dispatch

import (
	"context"
	"errors"
	"fmt"
	"time"

	"pilotfish/app/clients/github"
	"pilotfish/app/flow"
	"pilotfish/app/store"
	"pilotfish/app/task"
	"pilotfish/runner/protocol"
	"pilotfish/templates"
)

const (
	// claimWait is the length of a long poll.
	claimWait = 25 * time.Second
	// prepareWithin keeps a whole Claim below the minute after which most proxies give up.
	prepareWithin = 25 * time.Second
	// lookAgain bounds how late a Claim learns of what another server did.
	lookAgain = time.Second
	// maxAttempts lets a Run that cannot be prepared wait for about two days.
	maxAttempts = 1440
)

// Dispatcher implements protocol.Server.
type Dispatcher struct {
	*flow.Parts
	// LeaseFor is how long a lease outlives its last heartbeat.
	LeaseFor time.Duration
}

// Announce records how a Computer stands.
func (d *Dispatcher) Announce(ctx context.Context, computer protocol.Computer) error {
	computer.Problem = task.Shorten(d.Mask(computer.Problem), 600)
	known, err := d.Store.NoteComputer(ctx, computer, store.Now())
	if err == nil && !known {
		return fmt.Errorf("there is no Computer %q", computer.Name)
	}
	return err
}

// Claim leases the next Run to a Computer.
func (d *Dispatcher) Claim(ctx context.Context, computer protocol.Computer) (*protocol.Assignment, error) {
	deadline := time.After(claimWait)
	for {
		changed := d.Store.Changed()
		t, run, err := d.lease(ctx, computer)
		if err != nil {
			return nil, err
		}
		if run != nil {
			if assignment, err := d.hand(ctx, t, run); assignment != nil || err != nil {
				return assignment, err
			}
			continue
		}
		select {
		case <-changed:
		case <-time.After(lookAgain):
		case <-deadline:
			return nil, nil
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (d *Dispatcher) lease(ctx context.Context, computer protocol.Computer) (t *task.Task, run *task.Run, err error) {
	// Most looks find nothing, and need not wait for the writer.
	if picked, err := d.next(d.Store.Read(ctx), computer); picked.run == 0 {
		return nil, nil, err
	}
	err = d.Store.Write(ctx, func(tx *store.Tx) error {
		if err := tx.Serialize("claim"); err != nil {
			return err
		}
		picked, err := d.next(tx.Queries, computer)
		if picked.run == 0 {
			return err
		}
		if t, run, err = tx.LockRun(picked.run); err != nil || !run.Ready {
			run = nil
			return err
		}
		now := store.Now()
		if err := run.Move(task.Dispatched, now); err != nil {
			return err
		}
		tx.CountMove(run)
		run.Computer, run.Directory, run.LeaseUntil = computer.Name, picked.directory, now.Add(d.LeaseFor)
		tx.Stir(t.ID)
		return tx.SaveRunQuietly(run)
	})
	return t, run, err
}

// hand prepares a leased Run. One that cannot start fails here; one that may start later goes back in line.
func (d *Dispatcher) hand(ctx context.Context, t *task.Task, run *task.Run) (*protocol.Assignment, error) {
	lease := protocol.Lease{RunID: run.ID, Attempt: run.Attempt}
	prepareCtx, cancel := context.WithTimeout(ctx, prepareWithin)
	assignment, cause := d.prepare(prepareCtx, t, run)
	cancel()
	if cause == nil {
		d.Log.Info("run leased", "run", run.ID, "attempt", run.Attempt, "computer", run.Computer)
		return assignment, nil
	}
	claimerLeft := ctx.Err() != nil
	ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	err := d.withLease(ctx, lease, func(tx *store.Tx, _ *task.Task, run *task.Run) error {
		if refusal, ok := errors.AsType[task.Refusal](cause); ok {
			return end(tx, run, task.Failed, string(refusal))
		}
		if reason, ok := errors.AsType[obsolete](cause); ok {
			run.Stop = string(reason)
			return end(tx, run, task.Canceled, "")
		}
		if github.Permanent(cause) || run.Attempt >= maxAttempts {
			return end(tx, run, task.Failed, templates.Say("cannot_start", d.Mask(cause.Error())))
		}
		if claimerLeft {
			return requeue(tx, run, "", time.Time{})
		}
		d.Log.Warn("run postponed", "run", run.ID, "error", cause)
		until := store.Now().Add(min(250*time.Millisecond<<min(run.Attempt, 10), 2*time.Minute))
		if limited, ok := errors.AsType[*github.RateLimited](cause); ok {
			until = limited.Until.UTC()
		}
		return requeue(tx, run, templates.Say("waiting_github"), until)
	})
	if errors.Is(err, protocol.ErrStale) {
		err = nil
	}
	return nil, err
}
