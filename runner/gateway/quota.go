package gateway

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// patience is the longest wait that is left to the CLI's own retries, and the wait when the provider names none.
const patience = time.Minute

// Limited is the provider's refusal of a call that it will take later.
type Limited struct {
	Until time.Time
	// Said is the provider's own message.
	Said string
}

func (l *Limited) Error() string {
	return strings.TrimSuffix("the model provider's rate limit or quota was reached: "+l.Said, ": ")
}

// Limited is nil unless a limit refused the newest model call.
func (g *Gateway) Limited() *Limited { return g.limited.Load() }

// refusal is an error of either provider. The resets are a subscription's, at OpenAI.
type refusal struct {
	Type     string `json:"type"`
	Code     string `json:"code"`
	Message  string `json:"message"`
	ResetsAt int64  `json:"resets_at"`
	ResetsIn int64  `json:"resets_in_seconds"`
}

func (r refusal) emptyAccount() bool {
	return r.Type == "insufficient_quota" || r.Code == "insufficient_quota" || r.Type == "billing_error" ||
		strings.HasPrefix(r.Message, "Your credit balance is too low")
}

// watchLimits looks for a limit in a whole reply or in one event: OpenAI may refuse within a stream that began well.
func (m *modelRoute) watchLimits(reply *http.Response, data []byte) {
	// Counting tokens and searching have limits of their own, and the CLIs go on without them.
	if path := reply.Request.URL.Path; strings.HasSuffix(path, "/count_tokens") || m.api.searchPath != "" && strings.HasSuffix(path, m.api.searchPath) {
		return
	}
	if reply.StatusCode < http.StatusBadRequest && !bytes.Contains(data, []byte(`"response.failed"`)) {
		return
	}
	var body struct {
		Error    refusal
		Response struct{ Error refusal }
	}
	// A field of an unexpected type is skipped, and a proxy's 429 may be no JSON at all.
	_ = json.Unmarshal(data, &body)
	refused := cmp.Or(body.Error, body.Response.Error)
	said := withoutQuotedKey(fmt.Sprintf("%.1000s", refused.Message), m.key)
	switch {
	case reply.StatusCode == http.StatusPaymentRequired || refused.emptyAccount():
		m.options.Fail(fmt.Errorf("the model provider's account has no credit left (%s). Add credit, or put another key in %s, then retry",
			cmp.Or(said, reply.Status), m.variable))
	case strings.HasPrefix(refused.Message, "Request too large"):
		// It is larger than a whole minute's allowance, so no wait would help.
	case reply.StatusCode == http.StatusTooManyRequests || refused.Code == "rate_limit_exceeded":
		now := time.Now()
		limit := &Limited{Until: resetTime(now, reply.Header, refused), Said: said}
		if m.limited.Store(limit); limit.Until.Sub(now) > patience {
			m.options.Fail(limit)
		}
	}
}

// resetTime takes the most exact of the ways in which the providers say when to come back.
func resetTime(now time.Time, header http.Header, refused refusal) time.Time {
	var subscription, spent time.Time
	switch {
	case header.Get("Anthropic-Ratelimit-Unified-Status") == "rejected":
		if at, err := strconv.ParseInt(header.Get("Anthropic-Ratelimit-Unified-Reset"), 10, 64); err == nil {
			subscription = time.Unix(at, 0)
		}
	case refused.ResetsAt > 0:
		subscription = time.Unix(refused.ResetsAt, 0)
	case refused.ResetsIn > 0:
		subscription = moment(now, fmt.Sprint(refused.ResetsIn))
	}
	// Each allowance has a reset, and only one that is spent matters.
	for _, allowance := range []string{"Requests", "Tokens", "Input-Tokens", "Output-Tokens"} {
		for _, form := range []string{"Anthropic-Ratelimit-%[1]s-%[2]s", "X-Ratelimit-%[2]s-%[1]s"} {
			value := func(what string) string { return header.Get(fmt.Sprintf(form, allowance, what)) }
			if at := moment(now, value("Reset")); value("Remaining") == "0" && at.After(spent) {
				spent = at
			}
		}
	}
	return cmp.Or(subscription, moment(now, header.Get("Retry-After-Ms")+"ms"), moment(now, header.Get("Retry-After")), spent, now.Add(patience))
}

// moment reads seconds from now, a length of time such as 6m0s, or a date. Anything else gives the zero time.
func moment(now time.Time, text string) time.Time {
	for _, length := range []string{text, text + "s"} {
		if wait, err := time.ParseDuration(length); err == nil {
			return now.Add(wait)
		}
	}
	at, err := time.Parse(time.RFC3339, text)
	if err != nil {
		at, _ = http.ParseTime(text)
	}
	return at
}
