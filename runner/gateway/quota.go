package gateway

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"time"
)

// patience is the longest wait that is left to the CLI's own retries, and the wait when the provider names none.
const patience = time.Minute

// Limited is the provider's failure to take a call that it will take later.
type Limited struct {
	Until time.Time
	// Said is the cause, in the provider's own words if it gave any.
	Said string
	// Outage means that the provider is failing, and not that the account has reached a limit.
	Outage bool
}

func (l *Limited) Error() string {
	if l.Outage {
		return "the model provider is overloaded, failing or out of reach (" + l.Said + ")"
	}
	return "the model provider's rate limit or quota was reached (" + l.Said + ")"
}

// Limited is nil unless a limit or an outage met the newest model call.
func (g *Gateway) Limited() *Limited { return g.limited.Load() }

// resetTime takes the most exact of the ways in which the providers say when to come back. It is zero if they do not.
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
	return cmp.Or(subscription, moment(now, header.Get("Retry-After-Ms")+"ms"), moment(now, header.Get("Retry-After")), spent)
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
