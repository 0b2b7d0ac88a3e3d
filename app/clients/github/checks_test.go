package github_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"pilotfish/app/clients/github"
	"pilotfish/app/demo/fake/fakegithub"
	"pilotfish/app/task"
)

func TestChecksAreTheLatestOfEveryPage(t *testing.T) {
	w := setUp(t)
	sha := w.theirPull().HeadSHA
	w.remote.FinishCheck(sha, "success", "failure", "")
	ended := map[string]task.CI{"success": task.CIPassed, "failure": task.CIFailed, "timed_out": task.CIFailed, "cancelled": task.CIStopped}
	for conclusion := range ended {
		w.remote.FinishCheck(sha, conclusion, conclusion, "")
	}
	for i := range 98 {
		w.remote.StartCheck(sha, fmt.Sprint("shard ", i))
	}
	checks := must(w.repo.Checks(t.Context(), sha))
	equal(t, len(checks), 102+1) // and their unfinished workflow
	for _, c := range checks {
		equal(t, c.Actions, c.Name != "GitHub Actions")
		equal(t, c.State, cmp.Or(ended[c.Name], task.CIRunning))
	}
}

func TestAWordThatIsNewIsNoPass(t *testing.T) {
	for _, word := range []string{"", "completed", "probably_fine"} {
		equal(t, github.CIState(word), task.CIStopped)
	}
}

func TestJobLogKeepsTheEnd(t *testing.T) {
	w, ctx := setUp(t), t.Context()
	sha := w.remote.Branches()["trunk"]
	long := w.remote.FinishCheck(sha, "long", "failure", strings.Repeat("é", 200_000)+"FAIL")
	equal(t, must(w.repo.JobLog(ctx, long.ID, 7)), "éFAIL")
	equal(t, must(w.repo.JobLog(ctx, w.remote.FinishCheck(sha, "short", "failure", "FAIL").ID, 100)), "FAIL")
	for _, r := range w.fake.Requests() {
		equal(t, r.Header.Get("Authorization") == "", r.Kind == fakegithub.Web)
	}
	notFound(t, errorOf(w.repo.JobLog(ctx, w.remote.StartCheck(sha, "running").ID, 100)))
	w.remote.SetAppPermission("actions", fakegithub.None)
	refused(t, errorOf(w.repo.JobLog(ctx, long.ID, 100)), 403, "actions: read")
}

func TestSetCheckWritesOnlyChanges(t *testing.T) {
	w, ctx := setUp(t), t.Context()
	want := github.NewCheck{Name: "Review", SHA: w.remote.Branches()["trunk"], Title: "Waiting"}
	theirs := w.remote.StartCheck(want.SHA, want.Name)
	set := func() fakegithub.Check {
		ok(t, w.repo.SetCheck(ctx, want))
		before := len(w.fake.Requests())
		ok(t, w.repo.SetCheck(ctx, want))
		equal(t, len(w.fake.Requests()), before+1)
		checks := w.remote.Checks(want.SHA)
		equal(t, len(checks), 2)
		equal(t, checks[0], theirs)
		got := checks[1]
		equal(t, github.NewCheck{Name: got.Name, SHA: got.SHA, Conclusion: got.Conclusion, Title: got.Title, Summary: got.Summary, URL: got.URL}, want)
		return got
	}
	first := set()
	want.Conclusion, want.Summary, want.URL = "success", "Approved", "https://example.com/tasks/1"
	equal(t, set().ID, first.ID)
	want.Conclusion = ""
	set()
	equal(t, must(w.repo.Checks(ctx, want.SHA))[0].AppID, w.fake.AppID)

	want.SHA = strings.Repeat("a", 40)
	refused(t, w.repo.SetCheck(ctx, want), 422, "No commit found")
}
