package slack_test

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"
	"time"

	"pilotfish/app/clients/slack"
	"pilotfish/app/demo/fake/fakeslack"
)

// app is the app's side of a workspace. It objects to the request "bad".
type app struct {
	t        *testing.T
	fake     *fakeslack.Server
	client   *slack.Client
	received chan slack.Interaction
}

func connect(t *testing.T, socket bool) app {
	a := app{t: t, received: make(chan slack.Interaction, 16)}
	a.fake, a.client = workspace(t)
	if socket {
		listen(t, a.client, a.receive)
		awaitSockets(t, a.fake, connections)
		return a
	}
	server := httptest.NewServer(a)
	t.Cleanup(server.Close)
	a.fake.Connect(server.URL)
	return a
}

func overBoth(t *testing.T, test func(*testing.T, app)) {
	t.Run("http", func(t *testing.T) { test(t, connect(t, false)) })
	t.Run("socket", func(t *testing.T) { test(t, connect(t, true)) })
}

func listen(t *testing.T, client *slack.Client, receive func(context.Context, slack.Interaction) (slack.Reply, error)) {
	done := make(chan error)
	go func() { done <- client.Listen(t.Context(), fakeslack.AppToken, slog.New(slog.DiscardHandler), receive) }()
	t.Cleanup(func() { check(t, <-done) })
}

func awaitSockets(t *testing.T, fake *fakeslack.Server, count int) {
	t.Helper()
	for changed := fake.Changed(); fake.Sockets() != count; changed = fake.Changed() {
		select {
		case <-changed:
		case <-time.After(30 * time.Second):
			t.Fatalf("%d sockets, want %d", fake.Sockets(), count)
		}
	}
}

func (a app) receive(_ context.Context, in slack.Interaction) (slack.Reply, error) {
	a.received <- in
	if in.Kind == slack.Submit && in.Inputs["request"] == "bad" {
		return slack.Reply{Errors: map[string]string{"request": "Say more"}}, nil
	}
	return slack.Reply{}, nil
}

func (a app) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	form, _ := url.ParseQuery(string(body))
	var in slack.Interaction
	var err error
	switch r.URL.Path {
	case slack.EventsPath:
		in, _, err = slack.ParseEvent(body)
	case slack.CommandsPath:
		in, err = slack.ParseCommand(form)
	default:
		in, err = slack.ParseInteraction([]byte(form.Get("payload")))
	}
	if err := errors.Join(err, slack.Verify(r.Header, body, fakeslack.SigningSecret)); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	reply, _ := a.receive(r.Context(), in)
	_, _ = w.Write(reply.JSON())
}

// after returns the Interaction that an act has delivered.
func (a app) after(err error) slack.Interaction {
	a.t.Helper()
	check(a.t, err)
	if len(a.received) == 0 {
		a.t.Fatal("the app received nothing")
	}
	return <-a.received
}

// connections is how many the app keeps open in Socket Mode.
const connections = 2
