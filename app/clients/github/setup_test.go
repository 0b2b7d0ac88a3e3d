package github_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"pilotfish/app/clients/github"
	"pilotfish/app/demo/fake/fakegithub"
	"pilotfish/app/demo/fake/fakegithub/conform"
	"pilotfish/app/task"
)

// world is a client, and one private repository with issue 1 on the stand-in.
type world struct {
	fake   *fakegithub.Server
	remote *fakegithub.Repo
	app    *github.App
	repo   *github.Repo
}

func setUp(t *testing.T) *world {
	t.Helper()
	t.Parallel()
	w := &world{fake: conform.New(t)}
	w.app = must(github.New(w.options()))
	w.remote, w.repo = w.addRepo(fakegithub.RepoOptions{Name: "acme/app", DefaultBranch: "trunk", Private: true})
	return w
}

func (w *world) options() github.Options {
	return github.Options{AppID: w.fake.AppID, PrivateKey: w.fake.PrivateKey, APIURL: w.fake.APIURL, WebURL: "https://github.com", Clock: w.fake.Now}
}

func (w *world) addRepo(o fakegithub.RepoOptions) (*fakegithub.Repo, *github.Repo) {
	remote := must(w.fake.AddRepo(o))
	remote.OpenIssue("octocat", fakegithub.NewIssue{Title: "Login times out", Body: "After 5 s.", Labels: []string{"bug"}, Assignees: []string{"hubot"}})
	return remote, w.app.Repo(task.Repo{InstallationID: remote.InstallationID, RepoID: remote.ID, RepoName: remote.Name})
}

// sent counts the requests whose path ends this way.
func (w *world) sent(suffix string) (n int) {
	for _, r := range w.fake.Requests() {
		if strings.HasSuffix(r.Path, suffix) {
			n++
		}
	}
	return n
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func errorOf[T any](_ T, err error) error { return err }

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func notFound(t *testing.T, err error) {
	t.Helper()
	if !errors.Is(err, github.ErrNotFound) || !github.Permanent(err) {
		t.Errorf("got %v, want ErrNotFound", err)
	}
}

func refused(t *testing.T, err error, status int, words string) {
	t.Helper()
	var r *github.Refused
	if !errors.As(err, &r) || r.Status != status || !strings.Contains(err.Error(), words) || github.Permanent(err) == (status == 401) {
		t.Errorf("got %v, want a refusal with %d and %q", err, status, words)
	}
}

func limitedUntil(t *testing.T, err error) time.Time {
	t.Helper()
	var r *github.RateLimited
	if !errors.As(err, &r) || github.Permanent(err) {
		t.Fatalf("got %v, want RateLimited", err)
	}
	return r.Until
}
