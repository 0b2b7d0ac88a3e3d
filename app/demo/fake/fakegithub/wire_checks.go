package fakegithub

import (
	"cmp"
	"fmt"

	gh "github.com/google/go-github/v66/github"
)

type wireCheck struct {
	gh.CheckRun
	Conclusion  *string       `json:"conclusion"`
	CompletedAt *gh.Timestamp `json:"completed_at"`
	Output      struct {
		gh.CheckRunOutput
		Title   *string `json:"title"`
		Summary *string `json:"summary"`
		Text    null    `json:"text"`
	} `json:"output"`
	Suite *wireSuite        `json:"check_suite"`
	App   *wireApp          `json:"app"`
	Pulls []*gh.PullRequest `json:"pull_requests"`
}

type wireSuite struct {
	gh.CheckSuite
	HeadBranch *string           `json:"head_branch"`
	Conclusion *string           `json:"conclusion"`
	App        *wireApp          `json:"app"`
	Pulls      []*gh.PullRequest `json:"pull_requests"`
}

func (s *Server) checkApp(c *Check) *wireApp {
	app := s.wireApp()
	if !c.Ours {
		app.ID, app.NodeID, app.Slug, app.Name = new(int64(actionsAppID)), new(nodeID("A", actionsAppID)), new(actionsSlug), new("GitHub Actions")
	}
	return app
}

func (r *Repo) wireCheck(c *Check) *wireCheck {
	api, web := fmt.Sprintf("%s/check-runs/%d", r.apiURL(), c.ID), fmt.Sprintf("%s/runs/%d", r.URL, c.ID)
	app, suite := r.s.checkApp(c), r.wireSuite(c)
	details := cmp.Or(c.URL, app.GetExternalURL())
	if !c.Ours {
		web = fmt.Sprintf("%s/actions/runs/%d/job/%d", r.URL, c.suite, c.ID)
		details = web
	}
	w := &wireCheck{
		Conclusion: orNull(c.Conclusion), CompletedAt: stamp(c.finished), Suite: suite, App: app, Pulls: suite.Pulls,
		CheckRun: gh.CheckRun{
			ID: &c.ID, NodeID: new(nodeID("CR", c.ID)), Name: &c.Name, HeadSHA: &c.SHA, ExternalID: new(""),
			URL: &api, HTMLURL: &web, DetailsURL: &details, Status: new(c.status()), StartedAt: stamp(c.started),
		},
	}
	w.Output.Title, w.Output.Summary = orNull(c.Title), orNull(c.Summary)
	w.Output.AnnotationsCount, w.Output.AnnotationsURL = new(0), new(api+"/annotations")
	return w
}

// wireSuite is the suite that holds a run. As on GitHub, it names no pull request from a fork.
func (r *Repo) wireSuite(of *Check) *wireSuite {
	status, conclusion := completed, "success"
	for _, c := range r.checksOn(of.SHA, true) {
		switch {
		case c.suite != of.suite:
		case c.Conclusion == "":
			status = inProgress
		case !c.passed():
			conclusion = c.Conclusion
		}
	}
	w := &wireSuite{App: r.s.checkApp(of), Pulls: []*gh.PullRequest{}, CheckSuite: gh.CheckSuite{
		ID: &of.suite, NodeID: new(nodeID("CS", of.suite)), HeadSHA: &of.SHA, AfterSHA: &of.SHA, Status: &status,
		URL: new(fmt.Sprintf("%s/check-suites/%d", r.apiURL(), of.suite)), CreatedAt: stamp(of.started), UpdatedAt: stamp(r.s.Now()),
	}}
	if status == completed {
		w.Conclusion = &conclusion
	}
	for branch, sha := range r.heads {
		if sha == of.SHA && (w.HeadBranch == nil || branch < *w.HeadBranch) {
			w.HeadBranch = &branch
		}
	}
	side := func(ref, sha string) *gh.PullRequestBranch {
		return &gh.PullRequestBranch{Ref: &ref, SHA: &sha, Repo: &gh.Repository{ID: &r.ID, Name: new(r.shortName()), URL: new(r.apiURL())}}
	}
	for _, t := range r.pulls() {
		if p := t.pull; t.Open && p.from == r && p.headSHA == of.SHA {
			w.Pulls = append(w.Pulls, &gh.PullRequest{
				ID: &p.id, Number: &t.Number, URL: new(r.pullURL(t)), Head: side(p.headRef, p.headSHA), Base: side(p.baseRef, p.baseSHA),
			})
		}
	}
	return w
}
