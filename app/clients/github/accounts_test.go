package github_test

import (
	"testing"

	"pilotfish/app/clients/github"
	"pilotfish/app/demo/fake/fakegithub"
)

func TestOnlyTheOwnerAndNamedAccountsAreServed(t *testing.T) {
	w, ctx := setUp(t), t.Context()
	w.addRepo(fakegithub.RepoOptions{Name: "octocat/own"})
	w.addRepo(fakegithub.RepoOptions{Name: "stranger/theirs"})
	o := w.options()
	o.Named = func(account string) bool { return account == "acme" }
	app := must(github.New(o))
	var accounts string
	for _, in := range must(app.Installations(ctx)) {
		accounts += in.Account + " "
	}
	equal(t, accounts, "acme octocat ")
	_, _, err := app.FindRepo(ctx, "OctoCat/own")
	equal(t, err, nil)
	_, _, err = app.FindRepo(ctx, "stranger/theirs")
	notFound(t, err)
	equal(t, w.sent("/stranger/"), 0)
}
