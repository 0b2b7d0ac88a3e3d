package inbox

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"pilotfish/app/flow/intake"
	"pilotfish/app/flow/lifecycle"
	"pilotfish/app/store/jobs"
	"pilotfish/app/task"
	"pilotfish/templates"
)

// Queued follows an Agent's pull request into a merge queue, whoever put it there.
func (in *Inbox) Queued(ctx context.Context, repo task.Repo, number int) error {
	return in.followQueue(ctx, repo, number, true, func(e *lifecycle.Edit, pull *task.Pull) error {
		joinedQueue(pull, e.Approval(pull))
		return nil
	})
}

// Dequeued follows an Agent's pull request out of a merge queue, for one of GitHub's reasons, and tells whoever approved it.
func (in *Inbox) Dequeued(ctx context.Context, repo task.Repo, number int, reason string) error {
	why := removal(reason)
	if why == "" {
		return nil
	}
	why = templates.Say("outcome_unqueued") + " " + why
	return in.followQueue(ctx, repo, number, false, func(e *lifecycle.Edit, pull *task.Pull) error {
		approval := e.Approval(pull)
		if approval == nil {
			// Its head has a review request of its own.
			intake.LeftQueue(e, pull, templates.Say("outcome_unqueued"))
			return nil
		}
		intake.LeftQueue(e, pull, why)
		return thrownOut(e, pull, approval, why)
	})
}

// followQueue records that a pull request has joined or left its queue, if that is news. Events come late, so it asks GitHub.
func (in *Inbox) followQueue(ctx context.Context, repo task.Repo, number int, queued bool, record func(*lifecycle.Edit, *task.Pull) error) error {
	pull, err := in.Store.Read(ctx).PullByNumber(repo.RepoID, number)
	if !pull.IsOpen() || !pull.Own {
		return err
	}
	return in.Tasks.InTurn(ctx, pull.TaskID, func() error {
		place, err := in.GitHub.Repo(repo).QueuePlace(ctx, number)
		if err != nil || !place.Open() || place.Queued != queued {
			return err
		}
		return in.Tasks.Update(ctx, pull.TaskID, func(e *lifecycle.Edit) error {
			if pull := e.Pull(number); pull.IsOpen() && pull.Queued != queued {
				return record(e, pull)
			}
			return nil
		})
	})
}

// joinedQueue has the approval, which may be nil, say that its pull request is queued.
func joinedQueue(pull *task.Pull, approval *task.Item) {
	outcome := templates.Say("outcome_queued")
	if pull.State == task.PullMerged {
		outcome = templates.Say("outcome_merged")
	}
	if pull.Queued = pull.IsOpen(); approval != nil {
		approval.Outcome = strings.TrimSpace(approval.Outcome + " " + outcome)
	}
}

func thrownOut(e *lifecycle.Edit, pull *task.Pull, approval *task.Item, why string) error {
	notice := templates.Unqueued{Task: e.Task, Pull: pull, Item: approval, Why: why, AskedAgain: approval.Verdict == task.ApproveMerge && !e.Task.Status.Closed()}
	if notice.AskedAgain {
		e.Unmerged(approval, why)
	}
	key := fmt.Sprintf("unqueued:%d:%d", approval.ID, e.Now.UnixMilli())
	comment, err := templates.Render("unqueued", notice)
	if err != nil {
		return err
	}
	e.Tx.Enqueue(jobs.Reply{Key: key, Repo: e.Task.Repo, Thread: pull.Number, Text: comment})
	// A new card tells its own people.
	if notice.AskedAgain && slices.ContainsFunc(approval.People(), func(login string) bool { return strings.EqualFold(login, approval.DecidedBy) }) {
		return nil
	}
	message, err := templates.Render("unqueued.direct", notice)
	e.Tx.Enqueue(jobs.Tell{Key: key, Login: approval.DecidedBy, Text: message})
	return err
}
