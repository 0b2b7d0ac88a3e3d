package slack

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"runtime/debug"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/slack-go/slack"
	"github.com/slack-go/slack/socketmode"
	"golang.org/x/sync/errgroup"
)

const (
	maxHandlers      = 32
	maxEnvelopeBytes = 4 << 20
	handleWithin     = 30 * time.Second

	fixAppToken = "set slack.app_token to an app-level token with the scope connections:write, and turn on Socket Mode"
)

type listener struct {
	socket  *socketmode.Client
	log     *slog.Logger
	receive func(context.Context, Interaction) (Reply, error)
}

// Listen receives Interactions over Socket Mode, and reconnects whatever goes wrong. Each is
// acknowledged once receive has returned no error; several calls of receive may run at once.
// Listen returns nil when ctx has ended and those calls have returned.
func (c *Client) Listen(ctx context.Context, appToken string, log *slog.Logger, receive func(context.Context, Interaction) (Reply, error)) error {
	if appToken == "" {
		return errors.New("the app token is empty; " + fixAppToken)
	}
	l := listener{socketmode.New(c.withToken(appToken), socketmode.OptionReadLimit(maxEnvelopeBytes)), log, receive}
	var running errgroup.Group
	running.SetLimit(1 + maxHandlers)
	running.Go(func() error {
		// socketmode gives up on a refused token, which may yet be put right at Slack's end.
		_, _ = backoff.Retry(ctx, func() (any, error) { return nil, l.socket.RunContext(ctx) },
			backoff.WithMaxElapsedTime(0), backoff.WithNotify(func(err error, _ time.Duration) { l.cannotConnect(err) }))
		return nil
	})
	// socketmode's own handler loop is not used: it neither bounds its goroutines nor waits for them.
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case event := <-l.socket.Events:
			if envelope := l.envelopeOf(event); envelope.EnvelopeID != "" {
				running.Go(func() error {
					if err := l.handle(ctx, envelope); err != nil {
						log.Warn("cannot take what Slack sent", "type", envelope.Type, "envelope", envelope.EnvelopeID, "error", err)
					}
					return nil
				})
			}
		}
	}
	return running.Wait()
}

// envelopeOf logs an event that is about the connection, and gives the zero envelope for it.
func (l listener) envelopeOf(event socketmode.Event) (envelope socketmode.Request) {
	switch data := event.Data.(type) {
	case *slack.ConnectionErrorEvent:
		l.cannotConnect(data.ErrorObj)
	case *slack.IncomingEventError:
		// The library closes a connection itself when Slack asks for a new one.
		if !errors.Is(data.ErrorObj, net.ErrClosed) {
			l.log.Warn("lost the connection to Slack", "error", data.ErrorObj)
		}
	case *socketmode.ConnectedEvent:
		l.log.Info("connected to Slack")
	case *socketmode.ErrorBadMessage:
		// The library refuses a payload for one block that it does not know, in parts that are not read here.
		_ = json.Unmarshal(data.Message, &envelope)
	}
	return *cmp.Or(event.Request, &envelope)
}

func (l listener) cannotConnect(err error) {
	if !errors.Is(err, context.Canceled) {
		l.log.Warn("cannot connect to Slack", "error", explainAppToken(err))
	}
}

func explainAppToken(err error) error {
	err = classify("open a Socket Mode connection", err)
	if refused, ok := errors.AsType[*Refused](err); ok {
		return fmt.Errorf("the app token was refused: %s; %s", refused.Code, fixAppToken)
	}
	return err
}

// handle acknowledges an envelope only once it is stored, so that Slack sends an event again after a failure.
func (l listener) handle(ctx context.Context, envelope socketmode.Request) (err error) {
	// As over HTTP, a fault in one request does not end the server.
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("panic: %v\n%s", fault, debug.Stack())
		}
	}()
	in, err := parseEnvelope(envelope)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, handleWithin)
	defer cancel()
	reply, err := l.receive(ctx, in)
	if err != nil {
		return err
	}
	var payload any
	if body := reply.JSON(); body != nil {
		payload = json.RawMessage(body)
	}
	return l.socket.AckCtx(ctx, envelope.EnvelopeID, payload)
}

func parseEnvelope(envelope socketmode.Request) (Interaction, error) {
	switch envelope.Type {
	case socketmode.RequestTypeInteractive:
		return ParseInteraction(envelope.Payload)
	case socketmode.RequestTypeEventsAPI:
		in, _, err := ParseEvent(envelope.Payload)
		return in, err
	case socketmode.RequestTypeSlashCommands:
		var command slack.SlashCommand
		if err := json.Unmarshal(envelope.Payload, &command); err != nil {
			return Interaction{}, fmt.Errorf("the payload is not a Slack command: %w", err)
		}
		return fromCommand(command)
	}
	return Interaction{Kind: Other}, nil
}
