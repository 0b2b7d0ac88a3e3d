package fakegithub

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	gh "github.com/google/go-github/v66/github"
)

const maxCheckSummary = 65535

func listChecks(c *call) *response {
	sha := cmp.Or(c.repo.heads[c.Params["ref"]], c.Params["ref"])
	if !c.repo.hasCommit(sha) {
		return noCommit(sha)
	}
	name, app := c.Query.Get("check_name"), c.Query.Get("app_id")
	found := slices.DeleteFunc(c.repo.checksOn(sha, c.Query.Get("filter") != "all"), func(run *Check) bool {
		return (name != "" && name != run.Name) || (app != "" && app != fmt.Sprint(c.s.checkApp(run)["id"]))
	})
	slices.Reverse(found)
	return answer(http.StatusOK, object{"total_count": len(found), "check_runs": renderAll(onPage(c, found), c.repo.wireCheck)})
}

func listSuites(c *call) *response {
	r := c.repo
	sha := cmp.Or(r.heads[c.Params["ref"]], c.Params["ref"])
	runs := map[int64]int{}
	found := slices.DeleteFunc(slices.Clone(r.jobless), func(suite *Check) bool { return suite.SHA != sha })
	for _, run := range r.checksOn(sha, true) {
		if runs[run.suite]++; runs[run.suite] == 1 && !slices.ContainsFunc(found, func(c *Check) bool { return c.suite == run.suite }) {
			found = append(found, run)
		}
	}
	return answer(http.StatusOK, object{"total_count": len(found), "check_suites": renderAll(onPage(c, found), func(of *Check) object {
		suite := r.wireSuite(of)
		return suite.with(object{
			"before": nil, "repository": r.wireRepo(), "latest_check_runs_count": runs[of.suite], "check_runs_url": fmt.Sprint(suite["url"], "/check-runs"),
			"head_commit": object{"id": sha, "tree_id": sha, "message": "", "timestamp": stamp(of.started), "author": nil, "committer": nil},
		})
	})})
}

func noCommit(sha string) *response {
	return refuse(http.StatusUnprocessableEntity, "No commit found for SHA: "+sha)
}

func badRequest(reason string) *response {
	return refuse(http.StatusUnprocessableEntity, "Invalid request.\n\n"+reason)
}

var conclusions = []string{"action_required", "cancelled", "failure", "neutral", "success", "skipped", "timed_out"}

// editCheck applies the request's body, unless it refuses it. Nothing takes a conclusion away.
func (c *call) editCheck(run *Check) *response {
	var in gh.CreateCheckRunOptions
	if bad := c.decode(&in); bad != nil {
		return bad
	}
	switch {
	case cmp.Or(in.Name, run.Name) == "":
		return badRequest(`"name" wasn't supplied.`)
	case (in.GetStatus() == completed || in.Conclusion != nil) && !slices.Contains(conclusions, in.GetConclusion()):
		return badRequest(fmt.Sprintf("%q is not a member of %q.", in.GetConclusion(), conclusions))
	case in.Output != nil && (in.Output.Title == nil || in.Output.Summary == nil):
		return badRequest(`"summary", "title" weren't supplied.`)
	case len(in.Output.GetSummary()) > maxCheckSummary:
		return badRequest(fmt.Sprintf("summary exceeds a maximum bytesize of %d", maxCheckSummary))
	case in.DetailsURL != nil && !strings.HasPrefix(in.GetDetailsURL(), "http"):
		return invalid(detail{Resource: "CheckRun", Code: "custom", Field: "details_url", Message: "details_url must use the http or https scheme"})
	case run.SHA == "" && !c.repo.hasCommit(in.HeadSHA):
		return noCommit(in.HeadSHA)
	}
	run.SHA, run.Name = cmp.Or(run.SHA, in.HeadSHA), cmp.Or(in.Name, run.Name)
	run.Conclusion, run.URL = cmp.Or(in.GetConclusion(), run.Conclusion), cmp.Or(in.GetDetailsURL(), run.URL)
	run.queued = run.queued && in.GetStatus() != inProgress
	if in.Output != nil {
		run.Title, run.Summary = in.Output.GetTitle(), in.Output.GetSummary()
	}
	return nil
}

func (c *call) answerCheck(status int, run *Check) *response {
	if run.Conclusion != "" {
		c.repo.finishCheck(run)
	}
	return answer(status, c.repo.wireCheck(run))
}

func createCheck(c *call) *response {
	run := &Check{Ours: true, queued: true}
	if bad := c.editCheck(run); bad != nil {
		return bad
	}
	c.repo.addCheck(run)
	return c.answerCheck(http.StatusCreated, run)
}

func updateCheck(c *call) *response {
	run := firstWhere(c.repo.checks, func(run *Check) bool { return run.ID == c.number("check_run_id") })
	if run == nil {
		return notFound()
	}
	if !run.Ours {
		return refuse(http.StatusForbidden, fmt.Sprintf("Invalid app_id `%d` - check run can only be modified by the GitHub App that created it.", c.s.AppID))
	}
	if bad := c.editCheck(run); bad != nil {
		return bad
	}
	return c.answerCheck(http.StatusOK, run)
}

func getJobLog(c *call) *response {
	job := firstWhere(c.repo.checks, func(job *Check) bool { return job.ID == c.number("job_id") })
	if job == nil || job.Ours || job.Conclusion == "" {
		return notFound()
	}
	return redirect(http.StatusFound, c.s.sign("job-logs.txt", time.Minute, []byte("\ufeff"+job.log)))
}
