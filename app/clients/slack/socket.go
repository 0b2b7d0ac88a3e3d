package slack

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"runtime/debug"
	"sync"
	"time"

	"github.com/gorilla/websocket"
)

const (
	maxHandlers      = 32
	maxEnvelopeBytes = 4 << 20
	// ioTimeout bounds a write to the socket, and the handling of an envelope.
	ioTimeout = 30 * time.Second
	// A connection that has not answered two pings is dead.
	pingEvery = 15 * time.Second
	maxQuiet  = 2*pingEvery + 5*time.Second
	minPause  = 100 * time.Millisecond
	maxPause  = time.Minute

	fixAppToken = "set slack.app_token to an app-level token with the scope connections:write, and turn on Socket Mode"
)

type envelope struct {
	Type    string          `json:"type,omitempty"`
	ID      string          `json:"envelope_id"`
	Payload json.RawMessage `json:"payload,omitempty"`
}

type listener struct {
	log     *slog.Logger
	receive func(context.Context, Interaction) (Reply, error)
	slots   chan struct{}
}

// Listen receives Interactions over Socket Mode, and reconnects whatever goes wrong. Each is
// acknowledged once receive has returned no error; several calls of receive may run at once.
// Listen returns nil when ctx has ended and those calls have returned.
func (c *Client) Listen(ctx context.Context, appToken string, log *slog.Logger, receive func(context.Context, Interaction) (Reply, error)) error {
	if appToken == "" {
		return errors.New("the app token is empty; " + fixAppToken)
	}
	l := listener{log: log, receive: receive, slots: make(chan struct{}, maxHandlers)}
	var connections sync.WaitGroup
	defer connections.Wait()
	for pause := minPause; ; pause = min(2*pause, maxPause) {
		conn, err := c.dial(ctx, appToken)
		if err == nil {
			opened := time.Now()
			// Slack warns before it closes a connection, which is then served beside its successor.
			ending, end := context.WithCancel(ctx)
			connections.Go(func() { l.serve(ctx, conn, end) })
			<-ending.Done()
			if time.Since(opened) > pingEvery {
				pause = minPause
			}
		} else if ctx.Err() == nil {
			log.Warn("cannot connect to Slack", "error", err)
		}
		wait := pause
		if limited, ok := errors.AsType[*RateLimited](err); ok {
			wait = max(wait, time.Until(limited.Until))
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(wait):
		}
	}
}

func (c *Client) socketAddress(ctx context.Context, appToken string) (string, error) {
	_, address, err := c.withToken(appToken).StartSocketModeContext(ctx)
	err = classify("apps.connections.open", err)
	if refused, ok := errors.AsType[*Refused](err); ok {
		return "", fmt.Errorf("the app token was refused: %s; %s", refused.Code, fixAppToken)
	}
	return address, err
}

func (c *Client) dial(ctx context.Context, appToken string) (*websocket.Conn, error) {
	address, err := c.socketAddress(ctx, appToken)
	if err != nil {
		return nil, err
	}
	conn, response, err := websocket.DefaultDialer.DialContext(ctx, address, nil)
	if response != nil {
		response.Body.Close()
	}
	return conn, err
}

// serve reads a connection to its end. It calls replace as soon as another is needed.
func (l listener) serve(ctx context.Context, conn *websocket.Conn, replace func()) {
	var handlers sync.WaitGroup
	defer handlers.Wait()
	defer replace()
	open, hangUp := context.WithCancel(ctx)
	defer hangUp()
	handlers.Go(func() { keepAlive(open, conn) })

	alive := func(string) error { return conn.SetReadDeadline(time.Now().Add(maxQuiet)) }
	conn.SetPongHandler(alive)
	conn.SetReadLimit(maxEnvelopeBytes)
	var writing sync.Mutex
	acknowledge := func(ack envelope) error {
		writing.Lock()
		defer writing.Unlock()
		return errors.Join(conn.SetWriteDeadline(time.Now().Add(ioTimeout)), conn.WriteJSON(ack))
	}
	for expected := false; ; {
		var e envelope
		if err := errors.Join(alive(""), conn.ReadJSON(&e)); err != nil {
			if !expected && ctx.Err() == nil {
				l.log.Warn("lost the connection to Slack", "error", err)
			}
			return
		}
		switch {
		case e.Type == "hello":
			l.log.Info("connected to Slack")
		case e.Type == "disconnect":
			expected = true
			replace()
		case e.ID != "":
			l.slots <- struct{}{}
			handlers.Go(func() {
				defer func() { <-l.slots }()
				if err := l.handle(ctx, e, acknowledge); err != nil {
					l.log.Warn("cannot take what Slack sent", "type", e.Type, "envelope", e.ID, "error", err)
				}
			})
		}
	}
}

// keepAlive pings a connection until ctx ends, and then closes it.
func keepAlive(ctx context.Context, conn *websocket.Conn) {
	defer conn.Close()
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pingEvery):
			// A ping that fails shows as a missing answer.
			_ = conn.WriteControl(websocket.PingMessage, nil, time.Now().Add(time.Second))
		}
	}
}

func (l listener) handle(ctx context.Context, e envelope, acknowledge func(envelope) error) (err error) {
	// As over HTTP, a fault in one request does not end the server.
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("panic: %v\n%s", fault, debug.Stack())
		}
	}()
	in, err := e.interaction()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, ioTimeout)
	defer cancel()
	reply, err := l.receive(ctx, in)
	if err != nil {
		return err
	}
	return acknowledge(envelope{ID: e.ID, Payload: reply.JSON()})
}

func (e envelope) interaction() (Interaction, error) {
	switch e.Type {
	case "interactive":
		return ParseInteraction(e.Payload)
	case "events_api":
		in, _, err := ParseEvent(e.Payload)
		return in, err
	case "slash_commands":
		var fields map[string]any
		if err := json.Unmarshal(e.Payload, &fields); err != nil {
			return Interaction{}, fmt.Errorf("the payload is not a Slack command: %w", err)
		}
		form := url.Values{}
		for name, value := range fields {
			if text, ok := value.(string); ok {
				form.Set(name, text)
			}
		}
		return ParseCommand(form)
	}
	return Interaction{Kind: Other}, nil
}
