package gateway

import (
	"context"
	"crypto/tls"
	"net"
	"net/url"
	"strconv"

	"golang.org/x/net/netutil"
)

// originConn is a connection on which the Gateway answers as a registry's host.
type originConn struct {
	net.Conn
	origin *url.URL
}

type originKey struct{}

// noteOrigin lets route tell an originConn's requests from the others. Their Host header has no say.
func noteOrigin(ctx context.Context, conn net.Conn) context.Context {
	if named, ok := conn.(originConn); ok {
		return context.WithValue(ctx, originKey{}, named.origin)
	}
	return ctx
}

// originListener makes an originConn of each connection.
type originListener struct {
	net.Listener
	origin *url.URL
	secure *tls.Config
}

func (l originListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	if l.origin.Scheme == "https" {
		conn = tls.Server(conn, l.secure)
	}
	return originConn{conn, l.origin}, nil
}

// serveAs returns when listener has no more connections. Those that it gave last until Close.
func (g *Gateway) serveAs(origin *url.URL, listener net.Listener) {
	_ = g.server.Serve(originListener{listener, origin, g.secure})
}

// takeOver answers as origin in a tunnel.
func (g *Gateway) takeOver(conn net.Conn, origin *url.URL) {
	once := &handover{conn: conn}
	if g.serveAs(origin, once); !once.taken {
		_ = conn.Close()
	}
}

// handover is a listener with one connection to give.
type handover struct {
	conn  net.Conn
	taken bool
}

func (h *handover) Accept() (net.Conn, error) {
	if h.taken {
		return nil, net.ErrClosed
	}
	h.taken = true
	return h.conn, nil
}

func (h *handover) Addr() net.Addr { return h.conn.LocalAddr() }

func (h *handover) Close() error { return nil }

// ServeLoopback gives the registries on the runner's loopback the same port in the sandbox, since tools
// go there without the proxy. No secret is asked for, so only this Run may reach what listen opens.
func (g *Gateway) ServeLoopback(listen func(port int) (net.Listener, error)) error {
	open := map[int]bool{}
	// The other registries' tools use the routes.
	for _, name := range []string{"npm", "pypi"} {
		origin := g.registries[name].base
		port, _ := strconv.Atoi(origin.Port())
		// Nothing in the sandbox may listen on a lower port.
		if host := origin.Hostname(); host != "localhost" && host != "127.0.0.1" || port < 1024 || open[port] {
			continue
		}
		listener, err := listen(port)
		if err != nil {
			return err
		}
		open[port] = true
		go g.serveAs(origin, netutil.LimitListener(watched{listener, g}, maxConnections))
	}
	return nil
}
