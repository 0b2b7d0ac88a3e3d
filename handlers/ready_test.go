package handlers_test

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"pilotfish/app/clients/github"
	"pilotfish/app/config"
	"pilotfish/handlers"
)

func TestALostDatabaseShowsInReadinessAndMetrics(t *testing.T) {
	s := newSite(t)
	cfg, sent := new(config.Config), ""
	router := (&handlers.Handlers{
		Store: s.store, GitHub: new(github.App), Log: slog.New(slog.DiscardHandler), Config: func() *config.Config { return cfg }, Stopping: t.Context(),
	}).Router()
	want := func(path string, status int, text string) {
		t.Helper()
		reply := httptest.NewRecorder()
		request := httptest.NewRequest(http.MethodGet, path, nil)
		request.Header.Set("Authorization", "Bearer "+sent)
		router.ServeHTTP(reply, request)
		if reply.Code != status || !strings.Contains(reply.Body.String(), text) {
			t.Errorf("%s: got %d %q, want %d with %q", path, reply.Code, reply.Body, status, text)
		}
	}
	want("/readyz", http.StatusOK, "ok")
	s.store.Close()
	want("/readyz", http.StatusServiceUnavailable, "database")
	want("/metrics", http.StatusUnauthorized, "server.metrics_token")
	cfg.Server.MetricsToken, sent = config.Literal("made-up token"), "another"
	want("/metrics", http.StatusUnauthorized, "server.metrics_token")
	sent = "made-up token"
	want("/metrics", http.StatusOK, "pilotfish_database_up 0")
}
