package handlers_test

import (
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"

	"pilotfish/app/auth/signin"
	"pilotfish/app/clients/slack"
	"pilotfish/app/config"
	"pilotfish/app/config/vault"
	"pilotfish/app/demo/fake/fakeslack"
	"pilotfish/app/entry/githubbot"
	"pilotfish/app/entry/slackbot"
	"pilotfish/app/store"
	"pilotfish/handlers"
)

// secret is the one in GitHub's documented example of a signature.
const secret = "It's a Secret to Everybody"

// site has no GitHub client and works on no jobs, since a webhook is answered without either.
type site struct {
	*testing.T
	store  *store.Store
	router http.Handler
}

func newSite(t *testing.T) site {
	cfg := &config.Config{
		GitHub: config.GitHub{WebhookSecret: config.Literal(secret)},
		Slack:  &config.Slack{SigningSecret: config.Literal(fakeslack.SigningSecret)},
		Spaces: []config.Space{{Name: "all", Repositories: []string{"acme/*", "codertocat/*"}}},
		Agents: []config.Agent{{Name: "acme-coder", Space: "all"}},
	}
	workspace := fakeslack.New()
	t.Cleanup(workspace.Close)
	inForce, log := func() *config.Config { return cfg }, slog.New(slog.DiscardHandler)
	box, err := vault.NewBox("made-up key")
	if err != nil {
		t.Fatal(err)
	}
	db, err := store.Open(t.Context(), store.Options{Dir: t.TempDir(), Log: log})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(db.Close)
	h := handlers.Handlers{
		Store: db, Config: inForce, Log: log, OnGitHub: &githubbot.Surface{Store: db, InForce: inForce},
		OnSlack: &slackbot.Surface{
			Store: db, Config: inForce, Box: box, Log: log, SignIn: signin.SignIn{Store: db, Config: inForce, Now: store.Now},
			Slack: slack.New(slack.Options{BotToken: fakeslack.BotToken, APIURL: workspace.APIURL()}),
		},
	}
	return site{T: t, store: db, router: h.Router()}
}

func (s site) post(what, path string, header http.Header, body io.Reader, want int) {
	s.Helper()
	request, reply := httptest.NewRequest(http.MethodPost, path, body), httptest.NewRecorder()
	request.Header = header
	s.router.ServeHTTP(reply, request)
	if reply.Code != want {
		s.Errorf("%s: got %d %q, want %d", what, reply.Code, reply.Body, want)
	}
}

func (s site) wantJobs(want int64) {
	s.Helper()
	if got, err := s.store.Jobs.Pending(s.Context()); got != want || err != nil {
		s.Errorf("%d jobs, want %d; error %v", got, want, err)
	}
}
