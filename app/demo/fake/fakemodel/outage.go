package fakemodel

import (
	"net/http"
	"time"
)

// Outage is a way in which a provider fails for a while.
type Outage int

const (
	// Overloaded is Anthropic's 529, or OpenAI's 503.
	Overloaded Outage = iota + 1
	// OverloadedMidStream is the same error, as an event of a stream that began with 200.
	OverloadedMidStream
	// CutMidStream closes the connection after a stream's first event.
	CutMidStream
	// Disconnected closes the connection with no answer.
	Disconnected
)

// outage lasts for its length from the first call that meets it.
type outage struct {
	kind   Outage
	length time.Duration
	began  time.Time
}

// Break fails the next call, and all that follow within length.
func (m *Model) Break(kind Outage, length time.Duration) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.outage = outage{kind: kind, length: length}
}

// broken is zero while the Model works.
func (m *Model) broken() Outage {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.outage.began.IsZero() {
		m.outage.began = time.Now()
	} else if time.Since(m.outage.began) > m.outage.length {
		return 0
	}
	return m.outage.kind
}

func (o Outage) write(w http.ResponseWriter, provider api, c conversation) {
	status, body := 529, anthropic{}.errorBody(529, "Overloaded")
	first, opening := "message_start", object{"message": object{
		"id": "msg_1", "type": "message", "role": "assistant", "model": c.Model, "content": []object{}, "usage": object{"input_tokens": 100, "output_tokens": 1},
	}}
	last, closing := "error", object{"error": object{"type": "overloaded_error", "message": "Overloaded"}}
	if _, ok := provider.(openAI); ok {
		cause := object{"type": "service_unavailable_error", "code": "server_is_overloaded", "message": "Our servers are currently overloaded."}
		status, body = http.StatusServiceUnavailable, object{"error": cause}
		first, opening = "response.created", object{"response": object{"id": "resp_1", "status": "in_progress", "error": nil}}
		last, closing = "response.failed", object{"response": object{"id": "resp_1", "status": "failed", "error": cause}}
	}
	switch {
	case o == Overloaded || o == OverloadedMidStream && !c.Stream:
		writeJSON(w, status, body)
	case o == OverloadedMidStream:
		c.send(w, first, opening)
		c.send(w, last, closing)
	case o == CutMidStream:
		c.send(w, first, opening)
		fallthrough
	default:
		panic(http.ErrAbortHandler)
	}
}
