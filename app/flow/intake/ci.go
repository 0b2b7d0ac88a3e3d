package intake

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"pilotfish/app/clients/github"
	"pilotfish/app/flow/lifecycle"
	"pilotfish/app/markdown"
	"pilotfish/app/store/jobs"
	"pilotfish/app/task"
	"pilotfish/templates"
)

const (
	// ciPatience is how long a failure waits for the other checks, so that one Run gets all the logs.
	ciPatience = 15 * time.Minute
	maxLogs    = 5
	logTail    = 12_000
)

// Checked looks at the CI of a branch's head, where a check ended at the given time, and has a failure fixed.
func (in *Intake) Checked(ctx context.Context, repo task.Repo, branch, sha string, at time.Time) (string, error) {
	pull, err := in.Store.Read(ctx).OpenPullOn(repo.RepoID, branch)
	if pull == nil {
		// A quick check can end before the pull request is on record.
		if t, _ := in.Store.Read(ctx).TaskOnBranch(repo.RepoID, branch); t != nil && t.Status == task.InProgress && in.Now().Sub(at) < time.Minute {
			return "", jobs.NotYet(time.Second)
		}
		return "ignored: belongs to no Task", err
	}
	live, err := in.GitHub.Repo(repo).Pull(ctx, pull.Number)
	if err != nil || !live.Open || live.HeadSHA != sha {
		return "ignored: not the pull request's head", err
	}
	checks, err := in.GitHub.Repo(repo).Checks(ctx, sha)
	if err != nil {
		return "", err
	}
	checks = slices.DeleteFunc(checks, func(c github.Check) bool { return c.AppID == in.Config().GitHub.AppID })
	running := slices.ContainsFunc(checks, func(c github.Check) bool { return !c.Done })
	failed := slices.DeleteFunc(checks, func(c github.Check) bool { return !c.Failed })
	state := task.CIPassed
	if len(failed) > 0 {
		state = task.CIFailed
	} else if running {
		state = task.CIRunning
	}
	if err := in.noteCI(ctx, pull, sha, state); err != nil || state != task.CIFailed {
		return "CI " + string(state), err
	}
	if running && in.Now().Sub(at) < ciPatience {
		return "", jobs.NotYet(time.Minute)
	}
	return "CI failed", in.fixCI(ctx, repo, pull, sha, failed)
}

func (in *Intake) noteCI(ctx context.Context, pull *task.Pull, sha string, state task.CI) error {
	return in.Tasks.Update(ctx, pull.TaskID, func(e *lifecycle.Edit) error {
		if pull := e.Pull(pull.Number); pull != nil {
			pull.CISHA, pull.CI = sha, state
		}
		return nil
	})
}

func (in *Intake) fixCI(ctx context.Context, repo task.Repo, pull *task.Pull, sha string, failed []github.Check) error {
	key := fmt.Sprintf("ci:%d:%s", repo.RepoID, sha)
	if err := in.Fresh(ctx, key); err != nil {
		return err
	}
	s, err := in.Tasks.Read(ctx, pull.TaskID)
	if err != nil || s.Task.Status.Closed() || s.LastPushed(pull) == nil {
		return err
	}
	author := s.Run(s.LastPushed(pull).RunID)
	agent, err := in.AgentFor(repo, author.Agent, author.Requester.Login)
	if err != nil || agent.CIFixes == 0 {
		return err
	}
	if tried := fixesInARow(s.Runs); tried >= agent.CIFixes {
		return in.askAboutCI(ctx, key, author, tried, failed)
	}
	req := task.Request{
		Key: key, Repo: repo, Agent: agent.Name, Trigger: task.ByCI, By: author.Requester,
		Text: templates.Say("ci_request"), At: in.Now(), Unseen: true, AboutSHA: sha,
	}
	if req.Logs, err = in.logs(ctx, repo, failed); err != nil {
		return err
	}
	if req.Subject, err = in.SubjectOf(ctx, repo, pull.Number); err != nil {
		return err
	}
	_, err = in.Start(ctx, req, nil)
	return err
}

// fixesInARow counts the tries at CI since a person last asked for something.
func fixesInARow(runs []*task.Run) (n int) {
	for _, run := range slices.Backward(runs) {
		if run.Trigger == task.ByCI && run.State != task.Canceled {
			n++
		} else if run.Trigger.Spoken() || run.Trigger == task.ByRetry {
			break
		}
	}
	return n
}

func (in *Intake) askAboutCI(ctx context.Context, key string, run *task.Run, tried int, failed []github.Check) error {
	var names []string
	for _, check := range failed[:min(len(failed), maxLogs)] {
		names = append(names, markdown.Code(task.Shorten(check.Name, 100)))
	}
	question := templates.Say("ci_gave_up", templates.Count(tried, "attempt"), templates.Markdown(strings.Join(names, ", ")))
	return in.Tasks.Update(ctx, run.TaskID, func(e *lifecycle.Edit) error {
		if isNew, err := e.Tx.Once(key); !isNew {
			return cmp.Or(err, ErrRepeat)
		}
		e.Asked(run, question)
		return nil
	})
}

func (in *Intake) logs(ctx context.Context, repo task.Repo, failed []github.Check) (logs []task.Log, err error) {
	for _, check := range failed[:min(len(failed), maxLogs)] {
		// Other CI services keep their logs to themselves, and give only a summary.
		text := task.Shorten(markdown.Visible(check.Summary), logTail)
		if check.Actions {
			if log, err := in.GitHub.Repo(repo).JobLog(ctx, check.ID, logTail); err == nil {
				text = log
			} else if !github.Permanent(err) {
				return nil, err
			}
		}
		logs = append(logs, task.Log{Name: task.Shorten(check.Name, 100), Text: in.Config().Mask(templates.Tail(1000, text))})
	}
	return logs, nil
}
