package gateway

import (
	"bytes"
	"cmp"
	"encoding/json"
	"sync"

	"pilotfish/agents/trace"
)

// tokens is the usage of one reply, in either API's words.
type tokens struct {
	Input      int64 `json:"input_tokens"`
	Output     int64 `json:"output_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
	Written    struct {
		ForAnHour int64 `json:"ephemeral_1h_input_tokens"`
	} `json:"cache_creation"`
	// OpenAI counts Cached within Input. Anthropic counts its two apart.
	Details struct {
		Cached int64 `json:"cached_tokens"`
	} `json:"input_tokens_details"`
	model string
}

func (t tokens) input() int64  { return t.Input + t.CacheRead + t.CacheWrite }
func (t tokens) cached() int64 { return t.CacheRead + t.Details.Cached }

// raisedBy takes in a whole reply or one event. Figures are totals for the reply, and an event may leave some out.
func (t tokens) raisedBy(data []byte) tokens {
	if !bytes.Contains(data, []byte(`"usage"`)) {
		return t
	}
	type holder struct {
		Model string `json:"model"`
		Usage tokens `json:"usage"`
	}
	var event struct {
		holder
		Message  holder `json:"message"`
		Response holder `json:"response"`
	}
	// A field of an unexpected type is skipped, and the others are still read.
	_ = json.Unmarshal(data, &event)
	for _, u := range []tokens{event.Usage, event.Message.Usage, event.Response.Usage} {
		t.Input, t.Output = max(t.Input, u.Input), max(t.Output, u.Output)
		t.CacheRead, t.CacheWrite = max(t.CacheRead, u.CacheRead), max(t.CacheWrite, u.CacheWrite)
		t.Details.Cached, t.Written.ForAnHour = max(t.Details.Cached, u.Details.Cached), max(t.Written.ForAnHour, u.Written.ForAnHour)
	}
	t.model = cmp.Or(t.model, event.Model, event.Message.Model)
	return t
}

// meter adds up a Run's replies.
type meter struct {
	counting sync.Mutex
	total    trace.Usage
	// estimate is the cost at list prices alone.
	estimate float64
}

func (m *modelRoute) count(reply *tokens, data []byte) {
	now := reply.raisedBy(data)
	if now == *reply {
		return
	}
	cost := now.cost(m.api.prices) - reply.cost(m.api.prices)
	m.counting.Lock()
	defer m.counting.Unlock()
	m.total.InputTokens += now.input() - reply.input()
	m.total.CachedTokens += now.cached() - reply.cached()
	m.total.OutputTokens += now.Output - reply.Output
	m.total.CostUSD += cost
	m.estimate += cost
	*reply = now
}

// Usage has the tokens that the provider has reported so far, and their cost if that is known.
func (m *meter) Usage() trace.Usage {
	m.counting.Lock()
	defer m.counting.Unlock()
	return m.total
}

// Reprice takes the CLI's own cost, in place of the estimate, for as many of the tokens so far as the CLI knows of.
// The rest went to calls that the agent's commands made.
func (m *meter) Reprice(known int64, costUSD float64) {
	m.counting.Lock()
	defer m.counting.Unlock()
	m.total.CostUSD = costUSD
	if all := m.total.Tokens(); all > known {
		m.total.CostUSD += m.estimate * float64(all-known) / float64(all)
	}
}
