package github_test

import (
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"pilotfish/app/clients/github"
	"pilotfish/app/demo/fake/fakegithub"
)

const (
	callback = "https://pilotfish.example/auth/callback"
	verifier = "a-verifier-that-is-at-least-forty-three-characters-long"
)

type visited struct {
	status int
	text   string
	next   *url.URL
}

// browse makes one request of the stand-in, and follows no redirect.
func browse(t *testing.T, method, link string, form url.Values) visited {
	t.Helper()
	reply, err := http.DefaultTransport.RoundTrip(must(http.NewRequestWithContext(t.Context(), method, link, strings.NewReader(form.Encode()))))
	ok(t, err)
	defer reply.Body.Close()
	return visited{reply.StatusCode, string(must(io.ReadAll(reply.Body))), must(url.Parse(reply.Header.Get("Location")))}
}

func (w *world) signIn(t *testing.T, login string) (oauth *github.OAuth, code string) {
	t.Helper()
	oauth = w.app.OAuth(w.fake.ClientID, w.fake.ClientSecret)
	w.fake.SetCallbackURL(callback)
	w.fake.SignInAs(login)
	back := browse(t, "GET", oauth.AuthorizeURL("a&b", verifier, callback), nil).next.Query()
	equal(t, back.Get("state"), "a&b")
	return oauth, back.Get("code")
}

func TestSignInAndRefresh(t *testing.T) {
	w, ctx := setUp(t).onFakeWeb(), t.Context()
	oauth, code := w.signIn(t, "octocat")
	first := must(oauth.Exchange(ctx, code, verifier, callback))
	equal(t, first.Expires.Sub(w.fake.Now()).Round(time.Hour), 8*time.Hour)
	equal(t, must(w.app.AsUser(first.Access).Me(ctx)), github.User{ID: w.fake.AddUser("octocat").ID, Login: "octocat"})
	refused(t, errorOf(oauth.Exchange(ctx, code, verifier, callback)), 400, "incorrect or expired")

	w.fake.Advance(8 * time.Hour)
	refused(t, errorOf(w.app.AsUser(first.Access).Me(ctx)), 401, "Bad credentials")
	second := must(oauth.Refresh(ctx, first.Refresh))
	equal(t, must(w.app.AsUser(second.Access).Me(ctx)).Login, "octocat")
	refused(t, errorOf(oauth.Refresh(ctx, first.Refresh)), 400, "refresh token")
	w.fake.RevokeAuthorization("octocat")
	refused(t, errorOf(oauth.Refresh(ctx, second.Refresh)), 400, "refresh token")
}

func TestSignInRefusals(t *testing.T) {
	w, ctx := setUp(t).onFakeWeb(), t.Context()
	oauth, code := w.signIn(t, "octocat")
	equal(t, browse(t, "GET", oauth.AuthorizeURL("s", verifier, callback+"/other"), nil).status, 400)
	refused(t, errorOf(w.app.OAuth(w.fake.ClientID, "wrong").Exchange(ctx, code, verifier, callback)), 401, "client secret")
	refused(t, errorOf(w.app.OAuth("wrong", w.fake.ClientSecret).Exchange(ctx, code, verifier, callback)), 401, "client id")
	refused(t, errorOf(oauth.Exchange(ctx, code, verifier+"x", callback)), 400, "incorrect or expired")
	_, code = w.signIn(t, "octocat")
	refused(t, errorOf(oauth.Exchange(ctx, code, verifier, callback+"/other")), 400, "redirect_uri")
}

func TestAPersonApprovesTheAppsPull(t *testing.T) {
	w, ctx := setUp(t).onFakeWeb(), t.Context()
	p := must(w.repo.CreatePull(ctx, proposal(w.remote)))
	oauth, code := w.signIn(t, "octocat")
	person := w.app.AsUser(must(oauth.Exchange(ctx, code, verifier, callback)).Access)
	approval := github.NewReview{CommitSHA: p.HeadSHA, Event: "APPROVE"}
	notFound(t, errorOf(person.CreateReview(ctx, "acme/app", p.Number, approval)))
	w.remote.Grant("octocat", fakegithub.Write)
	made := must(person.CreateReview(ctx, "acme/app", p.Number, approval))
	equal(t, made.Author.Login+" "+made.State, "octocat approved")
	equal(t, must(w.repo.Reviews(ctx, p.Number))[0], made)
}
