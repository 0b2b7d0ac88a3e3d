package gateway

import (
	"net"
	"time"
)

// LastTraffic is when a byte last went to or from the agent.
func (g *Gateway) LastTraffic() time.Time { return g.began.Add(time.Duration(g.trafficAt.Load())) }

func (g *Gateway) noteTraffic(n int, err error) (int, error) {
	if n > 0 {
		g.trafficAt.Store(int64(time.Since(g.began)))
	}
	return n, err
}

// watched is a listener whose connections count as the Gateway's traffic.
type watched struct {
	net.Listener
	gate *Gateway
}

func (l watched) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return watchedConn{conn, l.gate}, nil
}

type watchedConn struct {
	net.Conn
	gate *Gateway
}

func (c watchedConn) Read(p []byte) (int, error)  { return c.gate.noteTraffic(c.Conn.Read(p)) }
func (c watchedConn) Write(p []byte) (int, error) { return c.gate.noteTraffic(c.Conn.Write(p)) }
