package inbox

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pilotfish/app/auth/signin"
	"pilotfish/app/clients/github"
	"pilotfish/app/flow/report"
	"pilotfish/app/store"
	"pilotfish/app/store/jobs"
	"pilotfish/app/task"
	"pilotfish/templates"
)

// requesters lists who asked for a Task's work. Sending work back in a review does not make it one's own.
func requesters(runs []*task.Run) (logins []string) {
	for i, run := range runs {
		derived := run.Trigger == task.ByChanges || run.Trigger == task.ByCI || run.Trigger == task.ByRebase || run.Target.ReadOnly
		if i == 0 || !derived {
			logins = append(logins, strings.ToLower(run.Requester.Login))
		}
	}
	return logins
}

// mayAccept applies the Agent's rules on who approves, and on merging.
func (in Inbox) mayAccept(ctx context.Context, item *task.Item, d task.Decision) error {
	if !d.Verdict.Accepts() {
		return nil
	}
	q := in.Store.Read(ctx)
	runs, err := q.Runs(item.TaskID)
	if err != nil {
		return err
	}
	// Another Agent's last word does not lift the rule of the one that did the work.
	strict := slices.ContainsFunc(runs, func(r *task.Run) bool { return r.Target.SecondPerson })
	agent, known := in.Config().Agent(item.Agent)
	if (strict || known && agent.SecondPerson) && slices.Contains(requesters(runs), strings.ToLower(d.By.Login)) {
		return templates.Refuse("second_person")
	}
	if d.Verdict != task.ApproveMerge {
		return nil
	}
	pull, err := pullOf(q, item)
	if err == nil && (!known || !agent.Allow.Merge || !pull.Own) {
		return templates.Refuse("merge_not_allowed")
	}
	return err
}

// applying is one decision on its way to its pull request.
type applying struct {
	Inbox
	task *task.Task
	item *task.Item
	pull *task.Pull
	repo *github.Repo
	// outcome says, in Markdown, what has come of it.
	outcome []string
}

// Apply readies, merges or closes the pull request of a decided Item, and records the decision there.
func (in Inbox) Apply(ctx context.Context, job jobs.ApplyDecision, try jobs.Try) (err error) {
	q, a := in.Store.Read(ctx), &applying{Inbox: in}
	if a.item, err = q.Item(job.ItemID); err != nil {
		return err
	}
	if a.task, err = q.Task(a.item.TaskID); err != nil {
		return err
	}
	if a.pull, err = pullOf(q, a.item); err != nil {
		return err
	}
	a.repo = in.Repo(a.task.Repo)
	if err := in.InTurn(ctx, a.task.ID, func() error { return a.apply(ctx) }); github.Permanent(err) || err != nil && try.Last {
		a.outcome = append(a.outcome, templates.Say("outcome_problem", in.Mask(err.Error())))
	} else if err != nil {
		return err
	}
	a.item.Outcome = strings.Join(a.outcome, " ")
	text, err := templates.Render("decision", a.item)
	if err != nil {
		return err
	}
	return in.Store.WithTask(ctx, a.task.ID, func(tx *store.Tx, t *task.Task) error {
		tx.Enqueue(jobs.Reply{Key: fmt.Sprintf("decision:%d", a.item.ID), Repo: t.Repo, Thread: a.pull.Number, Text: text})
		return tx.SaveItem(a.item)
	})
}

func (a *applying) apply(ctx context.Context) error {
	live, err := a.repo.Pull(ctx, a.pull.Number)
	switch {
	case err != nil:
		return err
	case live.HeadSHA != a.item.SHA:
		a.outcome = append(a.outcome, templates.Say("outcome_moved"))
		return nil
	case live.Merged && a.item.Verdict == task.ApproveMerge:
		a.outcome = append(a.outcome, templates.Say("outcome_merged"))
		return nil
	case !live.Open:
		return nil
	case a.item.Verdict == task.Reject && a.pull.Own:
		return a.repo.ClosePull(ctx, live.Number)
	case a.item.Verdict == task.Reject:
		a.outcome = append(a.outcome, templates.Say("outcome_not_ours"))
		return nil
	case !a.pull.Own:
		// The card was about the Agent's commits, and a review would vouch for the rest too.
		return nil
	case live.Draft:
		if err := a.repo.MarkReady(ctx, live); err != nil {
			return err
		}
	}
	if err := a.review(ctx); err != nil || a.item.Verdict != task.ApproveMerge {
		return err
	}
	return a.merge(ctx)
}

// review submits the approval as the person's own review, where they gave it away from GitHub.
func (a *applying) review(ctx context.Context) error {
	login := a.item.DecidedBy
	if a.item.DecidedOn == task.OnGitHub {
		return nil
	}
	runs, err := a.Store.Read(ctx).Runs(a.task.ID)
	if err != nil {
		return err
	}
	if slices.Contains(requesters(runs), strings.ToLower(login)) {
		a.outcome = append(a.outcome, templates.Say("outcome_no_review_requester", login))
		return nil
	}
	reviews, err := a.repo.Reviews(ctx, a.pull.Number)
	if err != nil {
		return err
	}
	done := slices.ContainsFunc(reviews, func(r github.Review) bool {
		return strings.EqualFold(r.Author.Login, login) && r.State == "approved" && r.CommitSHA == a.item.SHA
	})
	if !done {
		var user *github.UserClient
		if user, err = (signin.SignIn{Parts: a.Parts}).AsUser(ctx, login); user != nil {
			body := string(templates.Settled(a.item))
			_, err = user.CreateReview(ctx, a.task.RepoName, a.pull.Number, github.NewReview{CommitSHA: a.item.SHA, Event: "APPROVE", Body: body})
		} else if err == nil {
			a.outcome = append(a.outcome, templates.Say("outcome_no_review_unlinked"))
			return nil
		}
	}
	if _, refused := errors.AsType[*github.Refused](err); refused || github.Permanent(err) {
		a.outcome = append(a.outcome, templates.Say("outcome_no_review_refused", login, a.Mask(err.Error())))
		return nil
	}
	if err == nil {
		a.outcome = append(a.outcome, templates.Say("outcome_reviewed", login))
	}
	return err
}

func (a *applying) merge(ctx context.Context) error {
	// The branch's rules may well require our own check.
	err := report.Reporter{Parts: a.Parts}.Check(ctx, jobs.ReportCheck{Repo: a.task.Repo, SHA: a.item.SHA, Own: true}, jobs.Try{})
	if err != nil && !github.Permanent(err) {
		return err
	}
	err = a.repo.Merge(ctx, a.pull.Number, a.item.SHA)
	if refused, ok := errors.AsType[*github.Refused](err); ok && github.Permanent(err) {
		a.outcome = append(a.outcome, templates.Say("outcome_not_merged", refused.Message))
		return nil
	}
	if err == nil {
		a.outcome = append(a.outcome, templates.Say("outcome_merged"))
	}
	return err
}
