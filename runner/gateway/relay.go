package gateway

import (
	"bytes"
	"cmp"
	"io"
	"net/http"
	"regexp"
	"strings"
	"time"

	"pilotfish/agents"
	"pilotfish/agents/trace"
)

// writeWithin keeps a client that stops reading from delaying the count.
const writeWithin = time.Minute

// lastEvent matches the events after which a stream's answer is whole.
var lastEvent = regexp.MustCompile(`"type": ?"(message_delta|message_stop|response\.completed|response\.incomplete)"`)

// modelCall is one try of a request.
type modelCall struct {
	w         http.ResponseWriter
	inference bool
	sent      time.Time
}

// relay passes a reply on, and reads it to its end whatever the client does. Each part is counted before the client has it.
// If it returns true, the client has been sent nothing and the call is to be made again.
func (m *modelRoute) relay(c modelCall, reply *http.Response) (again bool) {
	defer reply.Body.Close()
	var used tokens
	defer func() {
		if used != (tokens{}) {
			m.options.Record(trace.Event{Kind: trace.KindUsage, Usage: new(m.Usage())})
		}
	}()
	if reply.StatusCode >= http.StatusMultipleChoices || strings.Contains(reply.Header.Get("Content-Type"), "json") {
		return m.relayWhole(c, reply, &used)
	}
	m.relayStream(c, reply, &used)
	return false
}

func (m *modelRoute) relayWhole(c modelCall, reply *http.Response, used *tokens) (again bool) {
	body, err := io.ReadAll(io.LimitReader(reply.Body, maxBody))
	if err != nil {
		return m.broke(c, err)
	}
	m.count(used, body)
	switch failure := errorIn(reply, body); {
	case failure == nil:
		m.succeeded(c)
	case m.treat(c, failure):
		return true
	// The provider's own reply may quote the key.
	case failure.kind().fix == fixKey:
		refuseCall(c.w, http.StatusUnauthorized, "the model provider refused the key")
		return false
	case failure.status == http.StatusUnauthorized || failure.status == http.StatusForbidden:
		refuseCall(c.w, http.StatusBadRequest, "the model provider refused the call ("+failure.cause(m.key)+")")
		return false
	}
	c.begin(reply)
	c.send(body)
	return false
}

// relayStream cannot repeat a call, since the client has part of its answer. It hangs up, after which either CLI does.
func (m *modelRoute) relayStream(c modelCall, reply *http.Response, used *tokens) {
	c.begin(reply)
	var ended, hangUp bool
	err := agents.ReadLines(reply.Body, func(line []byte) {
		data := bytes.TrimPrefix(line, []byte("data:"))
		m.count(used, data)
		if failure := errorIn(reply, data); failure != nil && !hangUp {
			ended, hangUp = true, m.treat(c, failure)
		} else if !ended && lastEvent.Match(data) {
			ended = true
			m.succeeded(c)
		}
		if !hangUp {
			c.send(append(line, '\n'))
		}
	})
	if !ended && m.ctx.Err() == nil && (err != nil || strings.Contains(reply.Header.Get("Content-Type"), "event-stream")) {
		m.treat(c, connectionError(m.upstream.Host, cmp.Or(err, io.ErrUnexpectedEOF), true))
	}
	if hangUp || err != nil {
		// A reply that broke off must not look whole.
		panic(http.ErrAbortHandler)
	}
}

func (m *modelRoute) succeeded(c modelCall) {
	if c.inference {
		m.outage.end()
	}
}

// broke deals with a connection that failed before the client was sent anything.
func (m *modelRoute) broke(c modelCall, err error) (again bool) {
	failure := connectionError(m.upstream.Host, err, m.answered.Load())
	if m.ctx.Err() == nil && m.treat(c, failure) {
		return true
	}
	refuseCall(c.w, http.StatusBadGateway, "cannot reach the model provider: "+failure.Message)
	return false
}

func (c modelCall) begin(reply *http.Response) {
	for name, values := range reply.Header {
		if name != "Content-Length" && name != "Connection" && name != "Set-Cookie" {
			c.w.Header()[name] = values
		}
	}
	c.w.WriteHeader(reply.StatusCode)
	c.send(nil)
}

func (c modelCall) send(data []byte) {
	client := http.NewResponseController(c.w)
	_ = client.SetWriteDeadline(time.Now().Add(writeWithin))
	_, _ = c.w.Write(data)
	_ = client.Flush()
	_ = client.SetWriteDeadline(time.Time{})
}
