package gateway_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"pilotfish/runner/gateway"
)

func TestLimitsInEveryForm(t *testing.T) {
	const slow = `{"error":{"message":"Slow down"}}`
	now := time.Now()
	hour, day := now.Add(time.Hour), now.Add(24*time.Hour)
	for name, c := range map[string]struct {
		status        int
		headers, body string
		wait          time.Duration
		failure       string
	}{
		"seconds":      {429, "Retry-After=20", slow, 20 * time.Second, ""},
		"milliseconds": {429, "Retry-After=3600;Retry-After-Ms=40000", slow, 40 * time.Second, ""},
		"date":         {429, "Retry-After=" + hour.UTC().Format(http.TimeFormat), slow, time.Hour, "Slow down"},
		"no time":      {429, "Retry-After=soon;Content-Type=text/html", "<h1>Too many", time.Minute, ""},
		"Anthropic's resets": {429, "Anthropic-Ratelimit-Output-Tokens-Remaining=0;Anthropic-Ratelimit-Output-Tokens-Reset=" + hour.Format(time.RFC3339) +
			";Anthropic-Ratelimit-Requests-Remaining=9;Anthropic-Ratelimit-Requests-Reset=" + day.Format(time.RFC3339), slow, time.Hour, "Slow down"},
		"OpenAI's resets": {429, "X-Ratelimit-Remaining-Requests=0;X-Ratelimit-Reset-Requests=1s;X-Ratelimit-Remaining-Tokens=0;X-Ratelimit-Reset-Tokens=6m0s",
			slow, 6 * time.Minute, "Slow down"},
		"Anthropic's subscription": {429, fmt.Sprint("Retry-After=1;Anthropic-Ratelimit-Unified-Status=rejected;Anthropic-Ratelimit-Unified-Reset=", day.Unix()),
			slow, 24 * time.Hour, "Slow down"},
		"a subscription with room": {429, fmt.Sprint("Anthropic-Ratelimit-Unified-Status=allowed;Anthropic-Ratelimit-Unified-Reset=", day.Unix()), slow, time.Minute, ""},
		"OpenAI's subscription":    {429, "", `{"error":{"type":"usage_limit_reached","resets_in_seconds":7200}}`, 2 * time.Hour, "quota"},
		"within a stream":          {200, "", `data: {"type":"response.failed","response":{"error":{"code":"rate_limit_exceeded"}}}` + "\n", time.Minute, ""},
		"empty, within a stream":   {200, "", `data: {"type":"response.failed","response":{"error":{"code":"insufficient_quota"}}}` + "\n", 0, "no credit"},
		"empty":                    {429, "Retry-After=20", `{"error":{"type":"insufficient_quota","code":null}}`, 0, "no credit"},
		"payment required":         {402, "", "", 0, "no credit"},
		"never small enough":       {429, "", `{"error":{"code":"rate_limit_exceeded","message":"Request too large for the model"}}`, 0, ""},
		"an outage":                {503, "Retry-After=3600", slow, time.Hour, "overloaded, failing or out of reach (HTTP 503: Slow down)"},
	} {
		t.Run(name, func(t *testing.T) {
			f := start(t, gateway.Options{Runtime: codex(serve(t, func(w http.ResponseWriter, r *http.Request) {
				if r.Header.Get("Version") == "later" {
					return
				}
				for pair := range strings.SplitSeq(c.headers, ";") {
					if name, value, ok := strings.Cut(pair, "="); ok {
						w.Header().Set(name, value)
					}
				}
				w.WriteHeader(c.status)
				_, _ = io.WriteString(w, c.body)
			}))})
			sent := time.Now()
			f.infer(c.status, c.body, responses, unstored)
			if limit := f.Limited(); (limit != nil) != (c.wait > 0) {
				t.Errorf("limited: %v", limit)
			} else if limit != nil && (limit.Until.Before(now.Add(c.wait-time.Second)) || time.Until(limit.Until) > c.wait) {
				t.Errorf("waits %s, want %s", time.Until(limit.Until), c.wait)
			}
			if (len(f.failures) > 0) != (c.failure != "") || c.failure != "" && !strings.Contains((<-f.failures).Error(), c.failure) {
				t.Errorf("the Run's failure is not %q", c.failure)
			}
			if f.LastTraffic().Before(sent) {
				t.Error("the call did not count as traffic")
			}
			if f.infer(200, "", responses, unstored, "Version", "later"); f.Limited() != nil {
				t.Error("still limited after a call that went through")
			}
		})
	}
}
