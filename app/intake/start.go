// Package intake decides who may ask for what, and turns requests into Tasks and queued Runs.
package intake

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"pilotfish/app/config"
	"pilotfish/app/flow"
	"pilotfish/app/github"
	"pilotfish/app/markdown"
	"pilotfish/app/store"
	"pilotfish/app/task"
)

// ErrRepeat means that the act has had its effect already.
var ErrRepeat = errors.New("already handled")

// ErrOvertaken means that the issue or pull request was closed after the request was made.
var ErrOvertaken = errors.New("closed in the meantime")

// Intake starts, stops and retries Runs for every surface.
type Intake struct{ *flow.Parts }

// gathered is what GitHub says about a request.
type gathered struct {
	pull  *github.Pull
	brief task.Brief
}

// outsider is somebody without write access whose text or code the Run will read, or "".
func (g gathered) outsider(req task.Request) string {
	switch {
	case g.brief.Untrusted:
		return req.Author
	case g.pull != nil && g.pull.Fork:
		return g.pull.Author.Login
	}
	return g.brief.Outsider()
}

// Start queues one Run. If along is not nil, it commits together with the Run.
func (in Intake) Start(ctx context.Context, req task.Request, along func(*store.Tx, *task.Task) error) (*task.Run, error) {
	if err := in.Fresh(ctx, req.Key); err != nil {
		return nil, err
	}
	if err := in.Authorize(ctx, req.Repo, req.By.Login); err != nil {
		return nil, err
	}
	agent, err := in.AgentFor(req.Repo, req.Agent, req.By.Login)
	if err != nil {
		return nil, err
	}
	found, err := in.gather(ctx, req)
	if err != nil {
		return nil, err
	}
	if req.By.UserID == 0 {
		// GitHub credits a commit by the account's number.
		if req.By.UserID, err = in.Repo(req.Repo).UserID(ctx, req.By.Login); err != nil {
			return nil, err
		}
	}
	run := &task.Run{
		Trigger: req.Trigger, Requester: req.By, Request: markdown.Visible(req.Text), Thread: req.Subject.Number, RequestedAt: req.At.UTC(),
	}
	err = in.Store.Write(ctx, func(tx *store.Tx) error {
		t, err := taskFor(tx, req, found.pull)
		if err != nil {
			return err
		}
		if isNew, err := tx.Once(req.Key); !isNew {
			return repeatOr(err)
		}
		if along != nil {
			if err := along(tx, t); err != nil {
				return err
			}
		}
		if err := refuseSecondTake(tx, t, req); err != nil {
			return err
		}
		if run.Launch, err = in.launch(tx.Queries, t, agent, req); err != nil {
			return err
		}
		t.TaintedBy = cmp.Or(t.TaintedBy, found.outsider(req))
		if err := queue(tx, t, agent, run, found.brief); err != nil {
			return err
		}
		if req.Trigger != task.ByChanges {
			tx.Enqueue(store.Acknowledge{RunID: run.ID, CommentID: req.CommentID})
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	in.Log.Info("run queued", "run", run.ID, "task", run.TaskID, "agent", run.Agent, "repository", req.Repo.RepoName, "by", req.By.Login)
	return run, nil
}

// Fresh returns ErrRepeat for an act that has had its effect.
func (in Intake) Fresh(ctx context.Context, key string) error {
	if seen, err := in.Store.Read(ctx).Seen(key); seen || err != nil {
		return repeatOr(err)
	}
	return nil
}

func repeatOr(err error) error {
	if err != nil {
		return err
	}
	return ErrRepeat
}

func (in Intake) gather(ctx context.Context, req task.Request) (found gathered, err error) {
	repo := in.Repo(req.Repo)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		found.brief, err = in.freeze(ctx, req)
		return err
	})
	group.Go(func() error {
		var open bool
		if req.Subject.IsPull {
			pull, err := repo.Pull(ctx, req.Subject.Number)
			if err != nil {
				return err
			}
			found.pull, open = &pull, pull.Open
		} else {
			issue, err := repo.Issue(ctx, req.Subject.Number)
			if err != nil {
				return err
			}
			open = issue.Open
		}
		if req.Subject.Open && !open {
			return ErrOvertaken
		}
		return nil
	})
	err = group.Wait()
	return found, err
}

// taskFor finds or makes the request's Task, and locks it.
func taskFor(tx *store.Tx, req task.Request, pull *github.Pull) (*task.Task, error) {
	s := req.Subject
	if err := tx.Serialize(fmt.Sprintf("subject:%d:%d", req.Repo.RepoID, s.Number)); err != nil {
		return nil, err
	}
	t, err := tx.TaskFor(req.Repo.RepoID, s)
	if t == nil && err == nil && pull != nil && !pull.Fork {
		// The pull request may be newer than our record of opening it.
		t, err = tx.TaskOnBranch(req.Repo.RepoID, pull.HeadRef)
	}
	switch {
	case err != nil:
		return nil, err
	case t != nil:
		t, err = tx.LockTask(t.ID)
	case pull != nil:
		t = &task.Task{Kind: task.KindPull, Status: task.Todo, Number: s.Number}
		err = tx.CreateTask(t)
	default:
		t = &task.Task{Kind: task.KindIssue, Status: task.Todo, Number: s.Number, IssueID: s.IssueID}
		err = tx.CreateTask(t)
	}
	if err != nil {
		return nil, err
	}
	t.Repo = req.Repo
	if t.Number == s.Number {
		t.Title, t.URL = markdown.VisiblePlain(s.Title), s.URL
	}
	if pull != nil {
		_, err = RecordPull(tx, t, *pull)
	}
	return t, err
}

// RecordPull ties a pull request to a locked Task, unless it is tied already.
func RecordPull(tx *store.Tx, t *task.Task, live github.Pull) (*task.Pull, error) {
	pull, err := tx.PullByNumber(t.RepoID, live.Number)
	if pull != nil || err != nil {
		return pull, err
	}
	pull = &task.Pull{
		TaskID: t.ID, RepoID: t.RepoID, Number: live.Number, URL: live.URL, Branch: live.HeadRef,
		Own: Own(live), State: PullState(live),
	}
	return pull, tx.SavePull(pull)
}

// Own reports whether Pilotfish opened the pull request.
func Own(live github.Pull) bool {
	return live.Author.Bot && !live.Fork && strings.HasPrefix(live.HeadRef, task.BranchPrefix)
}

// PullState is GitHub's state in our words.
func PullState(live github.Pull) task.PullState {
	switch {
	case live.Open:
		return task.PullOpen
	case live.Merged:
		return task.PullMerged
	default:
		return task.PullClosed
	}
}

// refuseSecondTake keeps a label and an assignment from both setting one Agent to the same issue.
func refuseSecondTake(tx *store.Tx, t *task.Task, req task.Request) error {
	if req.Text != "" {
		return nil
	}
	runs, err := tx.UnendedRuns(t.ID)
	if slices.ContainsFunc(runs, func(r *task.Run) bool { return r.Agent == req.Agent && r.Request == "" && r.Stop == "" }) {
		return ErrRepeat
	}
	return err
}

// queue adds a Run to a locked Task, and reopens the Task if need be.
func queue(tx *store.Tx, t *task.Task, agent *config.Agent, run *task.Run, brief task.Brief) error {
	snapshot, err := json.Marshal(agent)
	if err != nil {
		return err
	}
	run.TaskID, run.RepoID, run.State = t.ID, t.RepoID, task.Queued
	run.Agent, run.AgentConfig = agent.Name, string(snapshot)
	run.Notes = notes(brief)
	if err := reopen(t); err != nil {
		return err
	}
	failed := func(i *task.Item) bool { return i.Kind == task.Failure && i.ChangeID == 0 && i.Agent == run.Agent }
	if err := tx.SettleItems(t.ID, failed, task.Replaced, "", ""); err != nil {
		return err
	}
	if err := tx.SaveRun(run); err != nil {
		return err
	}
	return tx.SaveBrief(run.ID, brief)
}

// SubjectOf reads an issue or pull request as it is now, for a request that was not made on GitHub.
func (in Intake) SubjectOf(ctx context.Context, repo task.Repo, number int) (task.Subject, error) {
	issue, err := in.Repo(repo).Issue(ctx, number)
	return task.Subject{
		IssueID: issue.ID, Number: issue.Number, IsPull: issue.IsPull, Open: issue.Open,
		URL: issue.URL, Title: issue.Title, Body: issue.Body, Author: issue.Author.Login, ByBot: issue.Author.Bot,
	}, err
}
