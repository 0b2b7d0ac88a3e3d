package gateway_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"pilotfish/runner/gateway"
)

func TestEveryProviderErrorHasItsTreatment(t *testing.T) {
	const outage, limit, left = "outage", "limit", "left"
	named := func(kind, code string) string { return fmt.Sprintf(`{"error":{"type":%q,"code":%q}}`, kind, code) }
	event := func(data string) string { return "data: " + data + "\n\n" }
	failed := func(code string) string {
		return event(`{"type":"response.failed","response":` + named("", code) + `}`)
	}
	for _, c := range []struct {
		status     int
		body, want string
	}{
		{529, named("overloaded_error", ""), outage},
		{504, named("timeout_error", ""), outage},
		{503, named("invalid_request_error", "slow_down"), outage},
		{408, "", outage},
		{522, "<html>", outage},
		{200, event(`{"type":"error","error":{"type":"overloaded_error"}}`), outage},
		{200, event(`{"type":"error","code":"server_error"}`), outage},
		{200, failed("never_seen"), outage},
		{200, event(`{"type":"message_start"}`), outage},
		{200, event(`{"type":"error","error":{"type":"rate_limit_error"}}`), limit},
		{200, failed("context_length_exceeded"), left},
		{200, event(`{"type":"response.completed","response":{"error":null,"text":"error"}}`), left},
		{400, named("api_error", ""), left},
		{404, named("not_found_error", ""), left},
		{413, named("request_too_large", ""), left},
		{418, "", left},
		{403, named("", "cyber_policy"), left},
		{400, `{"error":{"type":"invalid_request_error","message":"You have reached your specified API usage limits."}}`, "spend limit"},
		{429, `{"error":{"type":"rate_limit_error","details":{"error_code":"enforced_spend_limit_reached"}}}`, "spend limit"},
		{429, named("", "project_spend_limit_exceeded"), "spend limit"},
		{429, named("usage_not_included", ""), "does not include"},
		{200, failed("invalid_api_key"), "refused the key"},
		{308, "", "runtimes.codex.base_url"},
	} {
		f := start(t, gateway.Options{RideFor: time.Nanosecond, Runtime: codex(serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/event-stream")
			w.WriteHeader(c.status)
			_, _ = io.WriteString(w, c.body)
		}))})
		reply := f.open("POST", f.url+gateway.ModelPath+responses, unstored, "X-Api-Key", f.Placeholder)
		_, _ = io.Copy(io.Discard, reply.Body)
		_ = reply.Body.Close()
		got := left
		if limited := f.Limited(); len(f.failures) > 0 {
			got = (<-f.failures).Error()
		} else if limited != nil {
			got = map[bool]string{true: outage, false: limit}[limited.Outage]
		}
		if !strings.Contains(got, c.want) || strings.Contains(got, "%!") {
			t.Errorf("%d %s: got %s, want %s", c.status, c.body, got, c.want)
		}
	}
}

func TestAnOutageIsRiddenOutOnlyForAWhile(t *testing.T) {
	t.Parallel()
	var calls, failing atomic.Int32
	f := start(t, gateway.Options{RideFor: 1900 * time.Millisecond, Runtime: codex(serve(t, func(w http.ResponseWriter, _ *http.Request) {
		calls.Add(1)
		w.Header().Set("Content-Type", "application/json")
		if failing.Add(-1) >= 0 {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))})
	failing.Store(1)
	if f.infer(200, "", responses, unstored); f.Limited() != nil || calls.Load() != 2 {
		t.Errorf("%v after %d calls", f.Limited(), calls.Load())
	}
	f.warned("tried again")
	failing.Store(100)
	f.infer(503, "", responses, unstored)
	// The CLI's own retries now pass straight through, so that it soon gives up or falls back on another model.
	before := calls.Load()
	time.Sleep(time.Second)
	if f.infer(503, "", responses, unstored); calls.Load() != before+1 || !f.Limited().Outage || len(f.failures) > 0 {
		t.Errorf("%v after %d and %d calls", f.Limited(), before, calls.Load())
	}
}

func TestAnUntrustedProviderFailsAtOnceAndAnAbsentOneIsWaitedFor(t *testing.T) {
	server := httptest.NewTLSServer(http.NotFoundHandler())
	f := start(t, gateway.Options{RideFor: time.Nanosecond, Runtime: codex(server.URL)})
	f.infer(502, "certificate", responses, unstored)
	if len(f.failures) != 1 || !strings.Contains((<-f.failures).Error(), "runtimes.codex.base_url") {
		t.Error("the Run goes on")
	}
	server.Close()
	if f.infer(502, "cannot reach", responses, unstored); len(f.failures) > 0 || !f.Limited().Outage {
		t.Error("the Run does not wait")
	}
}
