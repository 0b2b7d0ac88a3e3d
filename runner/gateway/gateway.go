// Package gateway is a Run's only way out of its sandbox. It holds the keys that the agent must not see.
package gateway

import (
	"context"
	"crypto/rand"
	"log/slog"
	"net"
	"net/http"
	"time"

	"pilotfish/runner/protocol"
)

// ModelPath is the route that stands for the Runtime's BaseURL.
const ModelPath = "/model"

// Options describe one Run's Gateway.
type Options struct {
	Runtime protocol.Runtime
	// Fail is told when the Run cannot go on, perhaps more than once. The error is for a person, and is not redacted.
	Fail func(error)
}

// Gateway serves one Run.
type Gateway struct {
	// Placeholder is the model key that the CLI is given. It is worth nothing outside this Gateway.
	Placeholder string

	server    *http.Server
	transport *http.Transport
	cancel    context.CancelFunc
}

// Start serves on listener until Close.
func Start(listener net.Listener, options Options) (*Gateway, error) {
	g := &Gateway{
		Placeholder: "pilotfish-placeholder-" + rand.Text(),
		transport:   &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, TLSHandshakeTimeout: 15 * time.Second},
	}
	g.transport.DialContext = (&net.Dialer{Timeout: 15 * time.Second}).DialContext
	model, err := newModelRoute(options, g.Placeholder, g.transport)
	if err != nil {
		return nil, err
	}
	routes := http.NewServeMux()
	routes.Handle(ModelPath+"/", http.StripPrefix(ModelPath, model))

	ctx, cancel := context.WithCancel(context.Background())
	g.cancel = cancel
	g.server = &http.Server{
		Handler:           routes,
		ReadHeaderTimeout: time.Minute,
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ErrorLog:          silent,
	}
	go func() { _ = g.server.Serve(listener) }()
	return g, nil
}

// silent drops net/http's own notes, which would quote the agent's bytes unredacted.
var silent = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)

// Close ends the listener and every call under way.
func (g *Gateway) Close() {
	g.cancel()
	_ = g.server.Close()
	g.transport.CloseIdleConnections()
}
