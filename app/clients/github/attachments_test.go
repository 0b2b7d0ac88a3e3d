package github_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"pilotfish/app/clients/github"
	"pilotfish/app/demo/fake/fakegithub"
	"pilotfish/app/task"
)

// onFakeWeb makes the stand-in the host of attachments too.
func (w *world) onFakeWeb() *world {
	o := w.options()
	o.WebURL = w.fake.WebURL
	w.app = must(github.New(o))
	w.repo = w.app.Repo(task.Repo{InstallationID: w.remote.InstallationID, RepoID: w.remote.ID, RepoName: w.remote.Name})
	return w
}

func TestPrivateImagesComeThroughSignedLinks(t *testing.T) {
	w, ctx := setUp(t).onFakeWeb(), t.Context()
	links := []string{w.remote.Attach([]byte("0")), w.remote.Attach([]byte("1")), w.remote.Attach([]byte("2"))}
	w.remote.EditIssue("octocat", 1, fmt.Sprintf("![a](%s) <img width=9 src=\"%s\"> and %s. Again ![a](%[1]s), `%[4]s` ![b](https://example.com/b.png)",
		links[0], links[1], links[2], w.remote.Attach([]byte("in code"))))
	found := must(w.repo.Attachments(ctx, 1, 0))
	equal(t, len(found), 3)
	for i, a := range found {
		equal(t, a.Original, links[i])
		equal(t, string(must(w.app.Download(ctx, a.URL, 1))), fmt.Sprint(i))
	}
	notFound(t, errorOf(w.app.Download(ctx, links[0], 1)))

	w.fake.Advance(5 * time.Minute)
	err := errorOf(w.app.Download(ctx, found[0].URL, 1))
	notFound(t, err)
	equal(t, strings.Contains(err.Error(), "signature"), false)
}

func TestDownloadLimits(t *testing.T) {
	w, ctx := setUp(t).onFakeWeb(), t.Context()
	remote, repo := w.addRepo(fakegithub.RepoOptions{Name: "acme/open"})
	link := remote.AttachFile("crash.log", make([]byte, 100_000))
	found := must(repo.Attachments(ctx, 1, remote.Comment("octocat", 1, "[crash.log]("+link+")").ID))
	equal(t, found[0], github.Attachment{Original: link, URL: link})
	equal(t, len(must(w.app.Download(ctx, link, 100_000))), 100_000)
	equal(t, errors.Is(errorOf(w.app.Download(ctx, link, 99_999)), github.ErrTooLarge), true)

	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the download left GitHub") }))
	defer elsewhere.Close()
	for _, to := range []string{elsewhere.URL + "/user-attachments/assets/1", w.fake.WebURL + "/login"} {
		notFound(t, errorOf(w.app.Download(ctx, to, 1)))
		w.fake.SetFault(fakegithub.Once("GET", "/crash.log", redirect(302, to)))
		notFound(t, errorOf(w.app.Download(ctx, link, 1)))
	}
	equal(t, w.sent("/login"), 0)
}
