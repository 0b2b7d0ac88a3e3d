package github_test

import (
	"testing"

	"pilotfish/app/demo/fake/fakegithub"
)

func TestMergeObeysTheRules(t *testing.T) {
	w, ctx := setUp(t), t.Context()
	stale := w.theirPull().HeadSHA
	head := must(w.remote.Push("hubot", "poem", map[string]string{"more.txt": "more"}))
	w.remote.RequireReviews("trunk", 1)
	w.remote.RequireCheck("trunk", "test")
	refused(t, w.repo.Merge(ctx, 2, ""), 409, "name the commit")
	refused(t, w.repo.Merge(ctx, 2, stale), 409, "Head branch was modified")

	w.remote.Review("octocat", 2, fakegithub.Approved, "")
	refused(t, w.repo.Merge(ctx, 2, head), 405, "1 approving review")
	w.remote.Grant("octocat", fakegithub.Write)
	refused(t, w.repo.Merge(ctx, 2, head), 405, `"test" is expected`)
	w.remote.FinishCheck(head, "test", "failure", "")
	refused(t, w.repo.Merge(ctx, 2, head), 405, `"test" is failing`)
	w.remote.FinishCheck(head, "test", "success", "")

	ok(t, w.repo.Merge(ctx, 2, head))
	ok(t, w.repo.Merge(ctx, 2, head))
	refused(t, w.repo.Merge(ctx, 2, stale), 405, "not mergeable")
	equal(t, must(w.remote.Log("trunk"))[0].Parents[1], head)
}

func TestMergePicksAnAllowedMethod(t *testing.T) {
	w, ctx := setUp(t), t.Context()
	for method, message := range map[string]string{"squash": "A poem (#2)", "rebase": "Update poem"} {
		w.remote, w.repo = w.addRepo(fakegithub.RepoOptions{Name: "acme/" + method, MergeMethods: []string{method}})
		ok(t, w.repo.Merge(ctx, 2, w.theirPull().HeadSHA))
		equal(t, w.sent(method+"/pulls/2/merge"), 1)
		equal(t, must(w.remote.Log("main"))[0].Message, message)
		equal(t, must(w.remote.File("main", "poem.txt")), poem)
	}

	w.remote, w.repo = w.addRepo(fakegithub.RepoOptions{Name: "acme/linear"})
	w.fake.SetFault(fakegithub.Once("PUT", "/merge", fakegithub.Fault{Status: 405, Message: "This branch must not contain merge commits."}))
	ok(t, w.repo.Merge(ctx, 2, w.theirPull().HeadSHA))
	equal(t, len(must(w.remote.Log("main"))[0].Parents), 1)
}

func TestMergeRefusesAConflict(t *testing.T) {
	w := setUp(t)
	p := w.theirPull()
	must(w.remote.Push("octocat", "trunk", map[string]string{"poem.txt": "prose"}))
	refused(t, w.repo.Merge(t.Context(), 2, p.HeadSHA), 405, "not mergeable")
}
