package gateway

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"pilotfish/agents"
	"pilotfish/agents/trace"
)

// writeWithin keeps a client that stops reading from holding back the count.
const writeWithin = time.Minute

// tokens is the usage of one reply, in either API's words.
type tokens struct {
	Input      int64 `json:"input_tokens"`
	Output     int64 `json:"output_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
	// OpenAI counts Cached within Input. Anthropic counts its two apart.
	Details struct {
		Cached int64 `json:"cached_tokens"`
	} `json:"input_tokens_details"`
}

func (t tokens) input() int64  { return t.Input + t.CacheRead + t.CacheWrite }
func (t tokens) cached() int64 { return t.CacheRead + t.Details.Cached }

// raisedBy takes in a whole reply or one event. Figures are totals for the reply, and an event may leave some out.
func (t tokens) raisedBy(data []byte) tokens {
	if !bytes.Contains(data, []byte(`"usage"`)) {
		return t
	}
	type holder struct {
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
		t.Details.Cached = max(t.Details.Cached, u.Details.Cached)
	}
	return t
}

// meter adds up a Run's replies.
type meter struct {
	mu    sync.Mutex
	total trace.Usage
}

func (m *meter) count(reply *tokens, data []byte) {
	now := reply.raisedBy(data)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.total.InputTokens += now.input() - reply.input()
	m.total.CachedTokens += now.cached() - reply.cached()
	m.total.OutputTokens += now.Output - reply.Output
	*reply = now
}

// Usage has the tokens that the provider has reported so far.
func (g *Gateway) Usage() trace.Usage {
	if g.model == nil {
		return trace.Usage{}
	}
	g.model.meter.mu.Lock()
	defer g.model.meter.mu.Unlock()
	return g.model.meter.total
}

// relay passes a reply on, and reads it to its end whatever the client does. Each part is counted before the client has it.
func (m *modelRoute) relay(w http.ResponseWriter, reply *http.Response) {
	for name, values := range reply.Header {
		if name != "Content-Length" && name != "Connection" && name != "Set-Cookie" {
			w.Header()[name] = values
		}
	}
	w.WriteHeader(reply.StatusCode)
	client := http.NewResponseController(w)
	send := func(data []byte) {
		_ = client.SetWriteDeadline(time.Now().Add(writeWithin))
		_, _ = w.Write(data)
		_ = client.Flush()
		_ = client.SetWriteDeadline(time.Time{})
	}
	send(nil)
	var used tokens
	var err error
	if reply.StatusCode >= http.StatusBadRequest || strings.Contains(reply.Header.Get("Content-Type"), "json") {
		var body []byte
		body, err = io.ReadAll(io.LimitReader(reply.Body, maxBody))
		m.meter.count(&used, body)
		m.watchLimits(reply, body)
		send(body)
	} else {
		err = agents.ReadLines(reply.Body, func(line []byte) {
			data := bytes.TrimPrefix(line, []byte("data:"))
			m.meter.count(&used, data)
			m.watchLimits(reply, data)
			send(append(line, '\n'))
		})
	}
	if used != (tokens{}) {
		m.options.Record(trace.Event{Kind: trace.KindUsage, Usage: new(m.Usage())})
	}
	if err != nil {
		// A reply that broke off must not look whole.
		panic(http.ErrAbortHandler)
	}
}
