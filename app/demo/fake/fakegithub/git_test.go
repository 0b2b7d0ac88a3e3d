package fakegithub_test

import (
	"crypto/rand"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pilotfish/app/demo/fake/fakegithub"
)

// checkout drives the real git over HTTP.
type checkout struct {
	t   *testing.T
	dir string
}

func (w *world) clone() checkout {
	c := checkout{w.t, w.t.TempDir()}
	c.succeeds("clone", remote(w.repo, w.token(`{"permissions":{"contents":"read"}}`)), ".")
	return c
}

func remote(r *fakegithub.Repo, token string) string {
	return strings.Replace(r.CloneURL, "://", "://x-access-token:"+token+"@", 1)
}

func (c checkout) run(args ...string) (string, error) {
	cmd := exec.CommandContext(c.t.Context(), "git", append([]string{"-c", "user.name=hubot", "-c", "user.email=hubot@example.com", "-c", "maintenance.auto=false"}, args...)...)
	cmd.Dir, cmd.Env = c.dir, []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_TERMINAL_PROMPT=0"}
	out, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

func (c checkout) succeeds(args ...string) string {
	c.t.Helper()
	out, err := c.run(args...)
	if err != nil {
		c.t.Fatalf("git %s: %v: %s", args[0], err, out)
	}
	return out
}

func (c checkout) fails(words string, args ...string) {
	c.t.Helper()
	if out, err := c.run(args...); err == nil || !strings.Contains(out, words) {
		c.t.Errorf("git %s should fail with %q, got %v: %s", args[0], words, err, out)
	}
}

func (c checkout) commit(path, content string) (sha string) {
	c.t.Helper()
	file := filepath.Join(c.dir, path)
	ok(c.t, os.MkdirAll(filepath.Dir(file), 0o700))
	ok(c.t, os.WriteFile(file, []byte(content), 0o600))
	c.succeeds("add", ".")
	c.succeeds("commit", "-m", "Change "+path)
	return c.succeeds("rev-parse", "HEAD")
}

const toTopic = "HEAD:refs/heads/topic"

func TestGitChecksTokens(t *testing.T) {
	w := setUp(t)
	public := must(w.AddRepo(fakegithub.RepoOptions{Name: "acme/site"}))
	c, elsewhere, all := w.clone(), w.token(`{"repositories":["site"]}`), w.token("")
	c.succeeds("ls-remote", public.CloneURL)
	c.fails("could not read Username", "ls-remote", w.repo.CloneURL)
	c.fails("could not read Username", "push", public.CloneURL, toTopic)
	c.fails("Repository not found", "ls-remote", remote(w.repo, elsewhere))
	c.fails("403", "ls-remote", remote(w.repo, w.token(`{"permissions":{"issues":"read"}}`)))
	c.fails("Write access to repository not granted", "push", "origin", toTopic)
	c.fails("403", "push", remote(must(public.Fork("hubot")), all), toTopic)
	w.ExpireTokens()
	c.fails("Authentication failed", "fetch")
}

func TestPushRules(t *testing.T) {
	w := setUp(t)
	c, url := w.clone(), remote(w.repo, w.token(""))
	large := make([]byte, 1200_000) // over git's buffer, so it is sent in chunks
	_, _ = rand.Read(large)
	sha := c.commit("large.bin", string(large))

	w.repo.Protect("main")
	c.fails("(protected branch hook declined)", "push", url, "HEAD:main")
	c.fails("deny updating a hidden ref", "push", url, "HEAD:refs/pull/9/head")
	w.repo.RefusePushes("Commits must have verified signatures.")
	c.fails("- Commits must have verified signatures.", "push", url, toTopic)
	equal(t, len(w.repo.Branches()), 1)
	w.repo.RefusePushes("")
	c.succeeds("push", url, toTopic)
	equal(t, w.repo.Branches()["topic"], sha)

	c.commit(".github/workflows/ci.yml", "on: push")
	c.commit("after.txt", "hides nothing")
	const reason = "(refusing to allow a GitHub App to create or update workflow `.github/workflows/ci.yml` without `workflows` permission)"
	c.fails(reason, "push", "--porcelain", url, toTopic)
	w.repo.SetAppPermission("workflows", fakegithub.Write)
	c.fails(reason, "push", url, toTopic)
	c.succeeds("push", remote(w.repo, w.token("")), toTopic)

	c.commit("later.txt", "the workflow is not touched")
	c.succeeds("push", url, "HEAD:refs/heads/other")
}

func TestPullFollowsPushesAndMerges(t *testing.T) {
	w := setUp(t)
	c, url := w.clone(), remote(w.repo, w.token(""))
	w.repo.OpenIssue("octocat", fakegithub.NewIssue{Title: "Only mentioned"})
	c.commit("a.txt", "one")
	c.succeeds("push", url, toTopic)
	pull := must(w.repo.OpenPull("hubot", fakegithub.NewPull{Title: "Fix", Body: "Fixes #1, #2", Head: "topic", Draft: true}))
	sha := c.commit("a.txt", "two")
	c.succeeds("push", url, toTopic)
	equal(t, w.repo.Pull(pull.Number).HeadSHA, sha)
	contains(t, c.succeeds("ls-remote", url, "refs/pull/3/head"), sha)

	if err := w.repo.Merge("octocat", pull.Number); err == nil {
		t.Error("a draft was merged")
	}
	w.repo.SetDraft("hubot", pull.Number, false)
	must(w.repo.Push("octocat", "main", map[string]string{`b "ü".txt`: "meanwhile"}))
	ok(t, w.repo.Merge("octocat", pull.Number))

	equal(t, must(w.repo.File("main", "a.txt")), "two")
	equal(t, must(w.repo.File("main", `b "ü".txt`)), "meanwhile")
	tip := must(w.repo.Log("main"))[0]
	equal(t, tip.SHA, w.repo.Pull(pull.Number).MergeSHA)
	equal(t, tip.Parents[1], sha)
	equal(t, w.repo.Issue(1).StateReason, fakegithub.Completed)
	equal(t, w.repo.Issue(2).Open, true)
	equal(t, w.events(), "issues.opened pull_request.opened pull_request.synchronize pull_request.ready_for_review pull_request.closed issues.closed")
	w.expect(501, w.token(""), "PATCH", "/repos/acme/app/pulls/3", `{"state":"open"}`)
}

func TestKeywordsCloseNothingOutsideTheDefaultBranch(t *testing.T) {
	w := setUp(t)
	must(w.repo.Push("octocat", "release", map[string]string{"a": "1"}))
	must(w.repo.Push("octocat", "topic", map[string]string{"b": "1"}))
	pull := must(w.repo.OpenPull("octocat", fakegithub.NewPull{Title: "Fix", Body: "Closes #1", Head: "topic", Base: "release"}))
	ok(t, w.repo.Merge("octocat", pull.Number))
	equal(t, w.repo.Issue(1).Open, true)
}

func TestPullFromAFork(t *testing.T) {
	w := setUp(t)
	fork := must(w.repo.Fork("hubot"))
	must(fork.Push("hubot", "main", map[string]string{"README.md": "one"}))
	pull := must(w.repo.OpenPull("hubot", fakegithub.NewPull{Title: "Reword", Head: "main", From: fork}))
	must(fork.Push("hubot", "main", map[string]string{"README.md": "two"}))
	equal(t, must(w.repo.File("refs/pull/2/head", "README.md")), "two")

	ours := must(w.repo.Push("octocat", "main", map[string]string{"README.md": "ours"}))
	if err := w.repo.Merge("octocat", pull.Number); err == nil || w.repo.Branches()["main"] != ours {
		t.Errorf("merging a conflict gave %v", err)
	}
	ok(t, fork.DeleteBranch("hubot", "main"))
	equal(t, w.events(), "pull_request.opened pull_request.synchronize pull_request.closed")
}
