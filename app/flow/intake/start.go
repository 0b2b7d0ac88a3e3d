// Package intake decides who may ask for what, and turns requests into Tasks and queued Runs.
package intake

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"

	"golang.org/x/sync/errgroup"

	"pilotfish/app/clients/github"
	"pilotfish/app/clients/slack"
	"pilotfish/app/config"
	"pilotfish/app/config/vault"
	"pilotfish/app/flow/lifecycle"
	"pilotfish/app/store"
	"pilotfish/app/store/jobs"
	"pilotfish/app/task"
	"pilotfish/templates"
)

// ErrRepeat means that the act has had its effect already.
var ErrRepeat = errors.New("already handled")

// ErrOvertaken means that the issue or pull request was closed after the request was made.
var ErrOvertaken = errors.New("closed in the meantime")

// ErrNoAccess is Authorize's refusal.
var ErrNoAccess = templates.Refuse("no_write_access")

// Intake starts, stops and retries Runs for every surface.
type Intake struct {
	Store  *store.Store
	Tasks  *lifecycle.Lifecycle
	GitHub *github.App
	// Slack is nil where there is none.
	Slack *slack.Client
	// Config gives the configuration in force. Call it once per act.
	Config func() *config.Config
	// Box encrypts secret inputs.
	Box vault.Box
	Now func() time.Time
	Log *slog.Logger
}

// Authorize refuses anyone who lacks write access at this moment.
func (in *Intake) Authorize(ctx context.Context, r task.Repo, login string) error {
	permission, err := in.GitHub.Repo(r).Permission(ctx, login)
	if err == nil && !permission.CanWrite() {
		return ErrNoAccess
	}
	return err
}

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
func (in *Intake) Start(ctx context.Context, req task.Request, along func(*lifecycle.Edit) error) (*task.Run, error) {
	if err := in.Fresh(ctx, req.Key); err != nil {
		return nil, err
	}
	if err := in.Authorize(ctx, req.Repo, req.By.Login); err != nil {
		return nil, err
	}
	agent, workflow, err := in.addressee(req)
	if err != nil {
		return nil, err
	}
	found, err := in.gather(ctx, req)
	if err != nil {
		return nil, err
	}
	found.brief.Logs, found.brief.Context = req.Logs, req.Context
	if req.By.UserID == 0 {
		// GitHub credits a commit by the account's number.
		if req.By.UserID, err = in.GitHub.Repo(req.Repo).UserID(ctx, req.By.Login); err != nil {
			return nil, err
		}
	}
	run := &task.Run{
		Trigger: req.Trigger, Requester: req.By, Request: words(req, found.brief.Untrusted), Thread: req.Subject.Number, RequestedAt: req.At.UTC(),
		Agent: agent.Name, Key: req.Key, AboutSHA: req.AboutSHA, ChatID: req.ChatID, Mode: req.Mode, Target: task.Target{Branch: req.Branch},
	}
	err = in.update(ctx, req, found.pull, func(e *lifecycle.Edit) (err error) {
		if isNew, err := e.Tx.Once(req.Key); !isNew {
			return cmp.Or(err, ErrRepeat)
		}
		if along != nil {
			if err := along(e); err != nil {
				return err
			}
		}
		if secondTake(e.Snapshot, req) {
			return ErrRepeat
		}
		e.TakeAsAnswer(run)
		req.Trigger = run.Trigger
		e.Task.TaintedBy = cmp.Or(e.Task.TaintedBy, req.Outsider, found.outsider(req))
		if workflow != nil {
			err = in.begin(e, workflow, req, agent, run, found.brief)
		} else if run.Trigger == task.ByLiveCheck {
			run.Answer = templates.Say("live_answer")
			err = queue(e, agent, run, found.brief)
		} else if run.Launch, err = in.launch(e.LastRunOf(agent.Name), agent, req); err == nil {
			run, err = mergeOrQueue(e, agent, run, found.brief)
		}
		if err == nil && !req.Unseen && run.Thread != 0 && (req.ReviewID == 0 || req.InlineID != 0) {
			e.Tx.Enqueue(jobs.Acknowledge{RunID: run.ID, CommentID: cmp.Or(req.InlineID, req.CommentID), Inline: req.InlineID != 0})
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	in.Log.Info("run queued", "run", run.ID, "task", run.TaskID, "agent", run.Agent, "repository", req.Repo.RepoName, "by", req.By.Login)
	return run, nil
}

// Vet refuses now what Start would refuse, for a surface that must do something else first.
func (in *Intake) Vet(ctx context.Context, req task.Request) error {
	if err := in.Authorize(ctx, req.Repo, req.By.Login); err != nil {
		return err
	}
	agent, workflow, err := in.addressee(req)
	if err == nil && workflow != nil {
		_, err = in.plan(new(task.Snapshot), workflow, req)
	} else if err == nil {
		_, err = in.launch(nil, agent, req)
	}
	return err
}

// FindRepo finds a repository of a Space by name, for a person with write access.
// The refusal is the same whatever the cause, so that it tells nothing of private repositories.
func (in *Intake) FindRepo(ctx context.Context, name, login string) (task.Repo, error) {
	refusal := templates.Refuse("repo_unknown", name)
	if _, inSpace := in.Config().SpaceOf(name); !inSpace {
		return task.Repo{}, refusal
	}
	installation, found, err := in.GitHub.FindRepo(ctx, name)
	repo := task.Repo{InstallationID: installation, RepoID: found.ID, RepoName: found.Name, Private: found.Private}
	if err == nil {
		err = in.Authorize(ctx, repo, login)
	}
	if github.Permanent(err) || errors.Is(err, ErrNoAccess) {
		return task.Repo{}, refusal
	}
	return repo, err
}

// Fresh returns ErrRepeat for an act that has had its effect.
func (in *Intake) Fresh(ctx context.Context, key string) error {
	if seen, err := in.Store.Read(ctx).Seen(key); seen || err != nil {
		return cmp.Or(err, ErrRepeat)
	}
	return nil
}

func (in *Intake) gather(ctx context.Context, req task.Request) (found gathered, err error) {
	if req.Subject.Number == 0 {
		err = in.attach(ctx, req, &found.brief)
		return found, err
	}
	repo := in.GitHub.Repo(req.Repo)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		if found.brief, err = in.freeze(ctx, req); err != nil {
			return err
		}
		return in.attach(ctx, req, &found.brief)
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

// SubjectOf reads an issue or pull request as it is now, for a request that was not made on GitHub.
func (in *Intake) SubjectOf(ctx context.Context, repo task.Repo, number int) (task.Subject, error) {
	issue, err := in.GitHub.Repo(repo).Issue(ctx, number)
	return task.Subject{
		IssueID: issue.ID, Number: issue.Number, IsPull: issue.IsPull, Open: issue.Open,
		URL: issue.URL, Title: issue.Title, Body: issue.Body, Author: issue.Author.Login, ByBot: issue.Author.Bot,
	}, err
}
