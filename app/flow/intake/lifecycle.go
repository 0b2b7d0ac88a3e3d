package intake

import (
	"context"
	"errors"
	"slices"
	"time"

	"pilotfish/app/clients/github"
	"pilotfish/app/store"
	"pilotfish/app/task"
	"pilotfish/templates"
)

// Follow brings a Task in line with an issue or pull request that was closed, reopened or deleted at the given time.
// Events come late and out of order, so it asks GitHub how things stand now.
func (in Intake) Follow(ctx context.Context, repo task.Repo, s task.Subject, by string, at time.Time) (*task.Task, error) {
	t, err := in.Store.Read(ctx).TaskFor(repo.RepoID, s)
	if t == nil {
		return nil, err
	}
	return t, in.InTurn(ctx, t.ID, func() error {
		if s.IsPull {
			return in.followPull(ctx, repo, t.ID, s.Number, by, at)
		}
		return in.followIssue(ctx, repo, t.ID, s.Number, by, at)
	})
}

func (in Intake) followIssue(ctx context.Context, repo task.Repo, taskID int64, number int, by string, at time.Time) error {
	live, err := in.Repo(repo).Issue(ctx, number)
	if errors.Is(err, github.ErrNotFound) {
		live.StateReason, at, err = "deleted", store.Now().Add(time.Hour), nil
	}
	if err != nil {
		return err
	}
	return in.Store.WithTask(ctx, taskID, func(tx *store.Tx, t *task.Task) error {
		if live.Open {
			return reopen(t)
		}
		if later, err := askedSince(tx, t, at); later || err != nil {
			return err
		}
		closing := store.Closing{Status: task.Dropped, Reason: templates.Say("issue_closed"), Verdict: task.Closed, By: by, On: task.OnGitHub}
		if live.StateReason == "deleted" {
			closing.Reason = templates.Say("issue_deleted")
		}
		if live.StateReason == "" || live.StateReason == "completed" {
			closing.Status = task.Done
		}
		return tx.CloseTask(t, closing)
	})
}

// askedSince reports whether somebody, knowing of the closing, has asked for more.
func askedSince(tx *store.Tx, t *task.Task, closed time.Time) (bool, error) {
	runs, err := tx.UnendedRuns(t.ID)
	return slices.ContainsFunc(runs, func(r *task.Run) bool { return r.RequestedAt.After(closed) }), err
}

func reopen(t *task.Task) error {
	if t.Status.Closed() {
		return t.Move(task.Todo)
	}
	return nil
}

func (in Intake) followPull(ctx context.Context, repo task.Repo, taskID int64, number int, by string, at time.Time) error {
	live, err := in.Repo(repo).Pull(ctx, number)
	if err != nil {
		return err
	}
	return in.Store.WithTask(ctx, taskID, func(tx *store.Tx, t *task.Task) error {
		pull, err := tx.PullByNumber(repo.RepoID, number)
		switch {
		case err != nil || pull.State == PullState(live):
			return err
		case !live.Open:
			return EndPull(tx, t, pull, live, by, at)
		}
		pull.State = task.PullOpen
		if pull.Own && t.Branch == "" {
			t.Branch = pull.Branch
		}
		if err := tx.SavePull(pull); err != nil {
			return err
		}
		return reopen(t)
	})
}

// EndPull records that a pull request of a locked Task was merged or closed, and ends the Task with it.
func EndPull(tx *store.Tx, t *task.Task, pull *task.Pull, live github.Pull, by string, at time.Time) error {
	pull.State = PullState(live)
	if err := tx.SavePull(pull); err != nil {
		return err
	}
	current, err := tx.CurrentPull(t.ID)
	if err != nil {
		return err
	}
	later, err := askedSince(tx, t, at)
	if err != nil || current.ID != pull.ID {
		return err
	}
	closing := store.Closing{Status: task.Dropped, Reason: templates.Say("pull_closed"), Verdict: task.Closed, By: by, On: task.OnGitHub}
	if live.Merged {
		closing.Status, closing.Reason, closing.Verdict = task.Done, templates.Say("pull_merged"), task.Merged
	}
	// The news may come after the Task has gone on to new work.
	if later || t.Branch != "" && t.Branch != pull.Branch {
		return tx.SettleItems(t.ID, func(i *task.Item) bool { return i.Kind == task.ReviewChange }, closing.Verdict, by, task.OnGitHub)
	}
	return tx.CloseTask(t, closing)
}

// Cancel cancels those Runs of a Task that match, for a reason that GitHub itself has vouched for.
func (in Intake) Cancel(ctx context.Context, taskID int64, reason string, match func(*task.Run) bool) error {
	return in.Store.WithTask(ctx, taskID, func(tx *store.Tx, t *task.Task) error {
		runs, err := tx.UnendedRuns(t.ID)
		for _, run := range runs {
			if match(run) {
				err = errors.Join(err, tx.CancelRun(run, reason))
			}
		}
		return err
	})
}

// Transfer has a Task follow its issue to another repository. Work under way was for the old one, and ends.
func (in Intake) Transfer(ctx context.Context, taskID int64, to task.Repo, issue task.Subject) error {
	return in.InTurn(ctx, taskID, func() error {
		return in.Store.WithTask(ctx, taskID, func(tx *store.Tx, t *task.Task) error {
			// A request at the new place may have come first, and has a Task of its own then.
			if taken, err := tx.TaskFor(to.RepoID, issue); taken != nil || err != nil {
				return err
			}
			closed := t.Status.Closed()
			if err := tx.CloseTask(t, store.Closing{Status: task.Dropped, Reason: templates.Say("issue_transferred"), Verdict: task.Closed}); err != nil {
				return err
			}
			if err := leavePulls(tx, t); err != nil {
				return err
			}
			if err := markRead(tx, t); err != nil {
				return err
			}
			t.Repo, t.IssueID, t.Number, t.URL = to, issue.IssueID, issue.Number, issue.URL
			if err := tx.MoveRuns(t); err != nil || closed {
				return err
			}
			return reopen(t)
		})
	})
}

// markRead notes the old repository on each Run, so that its Trace is shown only to those who can read that one too.
func markRead(tx *store.Tx, t *task.Task) error {
	runs, err := tx.Runs(t.ID)
	for _, run := range runs {
		run.Target.Beside = append(run.Target.Beside, t.Repo)
		err = errors.Join(err, tx.SaveRunQuietly(run))
	}
	return err
}

// leavePulls gives each pull request, which stays in the old repository, a Task of its own.
func leavePulls(tx *store.Tx, t *task.Task) error {
	pulls, err := tx.Pulls(t.ID)
	if err != nil {
		return err
	}
	for _, pull := range pulls {
		own := &task.Task{Kind: task.KindPull, Status: task.Dropped, Repo: t.Repo, Number: pull.Number, URL: pull.URL, Title: t.Title, TaintedBy: t.TaintedBy}
		if err := tx.CreateTask(own); err != nil {
			return err
		}
		pull.TaskID = own.ID
		if err := tx.SavePull(pull); err != nil {
			return err
		}
	}
	return nil
}
