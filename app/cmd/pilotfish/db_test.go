package main

import (
	"encoding/json"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"pilotfish/app/demo/fake/fakegithub"
	"pilotfish/app/demo/fake/fakemodel"
	"pilotfish/app/test/e2e"
	"pilotfish/app/test/testenv"
)

func TestWorkGoesOnAfterACopyToPostgres(t *testing.T) {
	t.Parallel()
	url := testenv.Postgres(t)
	w := e2e.Start(t, e2e.Setup{Agent: "publish: hold"})
	run := func(to string) (string, error) {
		out, err := pilotfish(t, w.Dir, []string{"TARGET=" + url}, "db", "copy", "--to", to).CombinedOutput()
		return string(out), err
	}
	refused := func(to, why string) {
		t.Helper()
		out, err := run(to)
		w.Contains(out, why, "!made-up-password")
		e2e.Equal(w, "it failed", err != nil, true)
	}
	held := w.Issue("Held")
	w.Ask(held, "fix it", fakemodel.Shell(`printf 'a\0b' > fix.bin`))
	card := w.Card()
	record := func() string {
		text, err := json.Marshal([]any{w.Task(held), w.Runs(held)})
		w.Must(err)
		return inUTC(string(text))
	}
	before := record()
	refused("{env: TARGET}", "stop it first")

	// GitHub fails, so the request is still a job when the server stops.
	var failed atomic.Bool
	w.GitHub.SetFault(func(r fakegithub.Request) *fakegithub.Fault {
		if !strings.HasSuffix(r.Path, "/permission") {
			return nil
		}
		failed.Store(true)
		return &fakegithub.Fault{Status: http.StatusBadGateway}
	})
	pending := w.Issue("Pending")
	w.Model.Script("explain", fakemodel.Say("It is the cache."))
	w.Repo.Comment(e2e.Writer, pending, "@acme-docs explain")
	w.Await("a failed try", failed.Load)
	w.Stop()
	w.GitHub.SetFault(nil)

	refused("{env: UNSET}", "UNSET is not set")
	refused("mysql://user:made-up-password@127.0.0.1", "starts with postgres://")
	refused("postgres://user:made-up-password@127.0.0.1:port", "--to is not a PostgreSQL URL")
	out, err := run("{env: TARGET}")
	w.Contains(strings.Join(strings.Fields(out), " "), "bundles 1 ", "runs 1 ", "Set database.url")
	w.Must(err)
	refused(url, "already has data")

	w.Setup.Database = url
	w.Serve()
	refused(url, "does not use SQLite")
	e2e.Equal(w, "the Task and its Runs", record(), before)
	w.Settle()
	w.Contains(w.Status(pending), "It is the cache.")
	w.Click(e2e.WriterSlack, card, "approve_push")
	e2e.Equal(w, "what was held", w.File(w.OnlyPull().HeadRef, "fix.bin"), "a\x00b")
	e2e.Equal(w, "status comments", len(w.BotComments(held, "run")), 1)
}

// inUTC rewrites the times in JSON, since PostgreSQL's come back in the local zone.
func inUTC(text string) string {
	parts := strings.Split(text, `"`)
	for i, part := range parts {
		if at, err := time.Parse(time.RFC3339Nano, part); err == nil && at.Year() > 1 {
			parts[i] = at.UTC().String()
		} else if err == nil {
			parts[i] = "never"
		}
	}
	return strings.Join(parts, `"`)
}
