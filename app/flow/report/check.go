package report

import (
	"context"

	"pilotfish/app/clients/github"
	"pilotfish/app/store/jobs"
	"pilotfish/app/task"
	"pilotfish/templates"
)

// CheckName is the check that a repository can require.
const CheckName = "Pilotfish approval"

// Check publishes the decision on a commit. An Agent's commit is judged by its Item, whoever's pull request shows it.
func (r *Reporter) Check(ctx context.Context, job jobs.ReportCheck, _ jobs.Try) error {
	if space, ok := r.Config().SpaceOf(job.Repo.RepoName); !ok || !space.ApprovalCheck {
		return nil
	}
	return r.Store.Exclusive(ctx, "check:"+job.SHA, func() error {
		item, err := r.Store.Read(ctx).ReviewOf(job.Repo.RepoID, job.SHA)
		if err != nil {
			return err
		}
		check := github.NewCheck{Name: CheckName, SHA: job.SHA, Title: templates.Say("check_waiting"), Summary: templates.Say("check_summary")}
		switch {
		case item == nil && job.Own:
			// Its Item is on the way, and brings its own report.
			return nil
		case item == nil:
			check.Conclusion, check.Title = "success", templates.Say("check_not_ours")
			ctx = github.WithPriority(ctx, github.Acknowledge)
		case !item.Open():
			check.Conclusion, check.Title = conclusion(item.Verdict), templates.Plain(string(templates.Settled(item)))
		}
		return r.GitHub.Repo(job.Repo).SetCheck(ctx, check)
	})
}

// conclusion never is neutral or skipped, which GitHub counts as passing.
func conclusion(v task.Verdict) string {
	switch {
	case v.Accepts():
		return "success"
	case v == task.Reject || v == task.RequestChanges:
		return "failure"
	default:
		return "cancelled"
	}
}
