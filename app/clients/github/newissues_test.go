package github_test

import (
	"strings"
	"testing"
	"time"

	"pilotfish/app/clients/github"
	"pilotfish/app/demo/fake/fakegithub"
)

func TestCreateAndFindIssue(t *testing.T) {
	w, ctx := setUp(t), t.Context()
	const marker = "<!-- task 7 -->"
	start := w.fake.Now().In(time.FixedZone("", 3600))
	w.remote.OpenIssue("octocat", fakegithub.NewIssue{Title: "Copied", Body: marker})
	p := proposal(w.remote)
	p.Body = marker
	must(w.repo.CreatePull(ctx, p))
	must(w.repo.CreateIssue(ctx, github.NewIssue{Title: "Quotes it", Body: "See " + marker}))
	equal(t, must(w.repo.FindIssue(ctx, marker, start)), nil)

	want := github.NewIssue{Title: "Part one", Body: marker + "\nText", Labels: []string{"bug"}, Assignees: []string{"hubot"}}
	refused(t, errorOf(w.repo.CreateIssue(ctx, want)), 422, "assignees is invalid")
	w.remote.Grant("hubot", fakegithub.Write)
	made := must(w.repo.CreateIssue(ctx, want))
	equal(t, strings.Join(append(made.Labels, made.Assignees...), " "), "bug hubot")
	w.remote.CloseIssue("octocat", made.Number, "")
	equal(t, must(w.repo.FindIssue(ctx, marker, start)).ID, made.ID)
	equal(t, must(w.repo.FindIssue(ctx, marker, start.Add(time.Hour))), nil)

	ok(t, w.repo.AddSubIssue(ctx, 1, made.ID))
	ok(t, w.repo.AddSubIssue(ctx, 1, made.ID))
	refused(t, w.repo.AddSubIssue(ctx, 2, made.ID), 422, "one parent")
	equal(t, w.remote.Issue(made.Number).ParentID, w.remote.Issue(1).ID)
	_, older := w.addRepo(fakegithub.RepoOptions{Name: "acme/older", NoSubIssues: true})
	notFound(t, older.AddSubIssue(ctx, 1, must(older.CreateIssue(ctx, github.NewIssue{Title: "Child"})).ID))
}
