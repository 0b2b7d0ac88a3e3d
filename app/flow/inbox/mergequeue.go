package inbox

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"pilotfish/app/flow/intake"
	"pilotfish/app/flow/lifecycle"
	"pilotfish/app/store/jobs"
	"pilotfish/app/task"
	"pilotfish/templates"
)

// Queued follows an Agent's pull request into a merge queue, whoever put it there.
func (in *Inbox) Queued(ctx context.Context, repo task.Repo, number int) error {
	return in.followQueue(ctx, repo, number, true, func(e *lifecycle.Edit, pull *task.Pull) error {
		if !pull.Queued {
			joinedQueue(pull, e.Approval(pull))
		}
		return nil
	})
}

// Removal is GitHub's news that a pull request has left a merge queue.
type Removal struct {
	// Key names the news, which arrived At.
	Key             string
	At              time.Time
	Number          int
	HeadSHA, Reason string
	// Ours means that Pilotfish took it out, for a push.
	Ours bool
}

// Dequeued follows an Agent's pull request out of a merge queue, and tells whoever approved it.
func (in *Inbox) Dequeued(ctx context.Context, repo task.Repo, news Removal) error {
	why := removal(news.Reason)
	if why == "" {
		return nil
	}
	// The cause may be a push or a new base that was never heard of.
	if err := in.Pushed(ctx, repo, news.Number); err != nil {
		return err
	}
	why = templates.Say("outcome_unqueued") + " " + why
	return in.followQueue(ctx, repo, news.Number, false, func(e *lifecycle.Edit, pull *task.Pull) error {
		if isNew, err := e.Tx.Once(news.Key); !isNew {
			return err
		}
		approval := e.Approval(pull)
		if !pull.Queued {
			// A short stay is over before it is on record.
			if approval == nil || news.Ours || news.HeadSHA != approval.SHA || news.At.Before(approval.DecidedAt) {
				return nil
			}
			joinedQueue(pull, approval)
		}
		if approval == nil {
			// Its head has a review request of its own.
			intake.LeftQueue(e, pull, templates.Say("outcome_unqueued"))
			return nil
		}
		intake.LeftQueue(e, pull, why)
		return thrownOut(e, pull, approval, why)
	})
}

// followQueue records that a pull request has joined or left its queue, if that is still so. Events come late, so it asks GitHub.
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
			if pull := e.Pull(number); pull.IsOpen() {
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
