package github_test

import (
	"testing"

	"pilotfish/app/demo/fake/fakegithub"
	"pilotfish/app/task"
)

func TestRenamesAndTransfers(t *testing.T) {
	w, ctx := setUp(t), t.Context()
	w.remote.Rename("octocat", "shop")
	equal(t, must(w.repo.Get(ctx)).Name, "acme/shop")
	must(w.repo.CreateComment(ctx, 1, "By the old name"))
	equal(t, len(must(w.repo.Comments(ctx, 1))), 1)

	w.remote.Transfer("octocat", "globex")
	notFound(t, errorOf(w.repo.Get(ctx)))
	installation, found, err := w.app.FindRepo(ctx, "acme/app")
	ok(t, err)
	equal(t, installation, w.remote.InstallationID)
	equal(t, found.Name, "globex/shop")

	repo := w.app.Repo(task.Repo{InstallationID: installation, RepoID: found.ID, RepoName: found.Name})
	other, theirs := w.addRepo(fakegithub.RepoOptions{Name: "globex/other", Private: true})
	moved := w.remote.TransferIssue("octocat", 1, other)
	notFound(t, errorOf(repo.Issue(ctx, 1)))
	equal(t, must(theirs.Comments(ctx, moved.Number))[0].Body, "By the old name")
}

func TestLosingTheInstallation(t *testing.T) {
	w, ctx := setUp(t), t.Context()
	other, theirs := w.addRepo(fakegithub.RepoOptions{Name: "acme/other", Private: true})
	must(w.repo.Get(ctx))
	w.remote.Suspend("octocat")
	refused(t, errorOf(w.repo.Get(ctx)), 403, "suspended")
	refused(t, errorOf(theirs.Get(ctx)), 403, "suspended")
	w.remote.Unsuspend("octocat")
	w.remote.RemoveFromInstallation("octocat")
	notFound(t, errorOf(w.repo.Get(ctx)))
	must(theirs.Get(ctx))
	other.Uninstall("octocat")
	notFound(t, errorOf(theirs.Get(ctx)))
}
