package gateway

import (
	"context"
	"crypto/tls"
	"net"
	"net/url"
	"strconv"
	"time"

	"golang.org/x/net/netutil"
)

// wrapping is a listener that passes each connection through wrap.
type wrapping struct {
	net.Listener
	wrap func(net.Conn) net.Conn
}

func (l wrapping) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return l.wrap(conn), nil
}

// watch bounds a listener's connections, and counts them as the Gateway's traffic.
func (g *Gateway) watch(listener net.Listener) net.Listener {
	return netutil.LimitListener(wrapping{listener, func(conn net.Conn) net.Conn { return watchedConn{conn, g} }}, maxConnections)
}

type watchedConn struct {
	net.Conn
	gate *Gateway
}

func (c watchedConn) Read(p []byte) (int, error)  { return c.gate.noteTraffic(c.Conn.Read(p)) }
func (c watchedConn) Write(p []byte) (int, error) { return c.gate.noteTraffic(c.Conn.Write(p)) }

func (g *Gateway) noteTraffic(n int, err error) (int, error) {
	if n > 0 {
		g.trafficAt.Store(new(time.Now()))
	}
	return n, err
}

// LastTraffic is when a byte last went to or from the agent.
func (g *Gateway) LastTraffic() time.Time { return *g.trafficAt.Load() }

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

// serveAs returns when listener has no more connections. Those that it gave last until Close.
func (g *Gateway) serveAs(origin *url.URL, listener net.Listener) {
	if origin.Scheme == "https" {
		listener = tls.NewListener(listener, g.secure)
	}
	_ = g.server.Serve(wrapping{listener, func(conn net.Conn) net.Conn { return originConn{conn, origin} }})
}

// takeOver answers as origin in a tunnel.
func (g *Gateway) takeOver(conn net.Conn, origin *url.URL) {
	once := &oneConnListener{conn: conn}
	if g.serveAs(origin, once); !once.taken {
		_ = conn.Close()
	}
}

type oneConnListener struct {
	conn  net.Conn
	taken bool
}

func (l *oneConnListener) Accept() (net.Conn, error) {
	if l.taken {
		return nil, net.ErrClosed
	}
	l.taken = true
	return l.conn, nil
}

func (l *oneConnListener) Addr() net.Addr { return l.conn.LocalAddr() }

func (l *oneConnListener) Close() error { return nil }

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
		go g.serveAs(origin, g.watch(listener))
	}
	return nil
}
