package gateway

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"time"

	"golang.org/x/net/http/httpproxy"
)

const dialWithin = 15 * time.Second

var dialer = net.Dialer{Timeout: dialWithin}

// egress makes the Gateway's own connections. It reads the runner's proxy variables, never an Agent's.
type egress struct {
	// trusted is for the addresses that an operator chose. checked is for those that the agent or a registry did.
	trusted, checked *http.Transport

	proxyFor func(*url.URL) (*url.URL, error)
	lookup   func(ctx context.Context, network, host string) ([]netip.Addr, error)
	allowed  []netip.Prefix
}

func newEgress(options Options) *egress {
	e := &egress{proxyFor: httpproxy.FromEnvironment().ProxyFunc(), lookup: options.Lookup, allowed: options.Network.AllowPrivate}
	if e.lookup == nil {
		e.lookup = net.DefaultResolver.LookupNetIP
	}
	e.checked = &http.Transport{
		DialContext: e.dialChecked, ForceAttemptHTTP2: true, TLSHandshakeTimeout: dialWithin,
		MaxIdleConns: 64, MaxIdleConnsPerHost: 16, IdleConnTimeout: time.Minute,
	}
	e.trusted = e.checked.Clone()
	e.trusted.DialContext = dialer.DialContext
	e.trusted.Proxy = func(r *http.Request) (*url.URL, error) { return e.proxyFor(r.URL) }
	return e
}

// privateError refuses a host for its address.
type privateError struct {
	host    string
	address netip.Addr
}

func (p privateError) Error() string {
	return fmt.Sprintf("refused %s, whose address is not public. To allow it, add %s to the Agent's network.allow_private",
		p.host, netip.PrefixFrom(p.address, p.address.BitLen()))
}

// dialChecked resolves a name once and dials what it checked, so that a second answer cannot lead elsewhere.
func (e *egress) dialChecked(ctx context.Context, _, target string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(target)
	if err != nil {
		return nil, err
	}
	addresses, err := e.lookup(ctx, "ip", host)
	if err != nil {
		return nil, err
	}
	var refused, failed error
	for _, address := range addresses {
		if !Reachable(address, e.allowed) {
			refused = cmp.Or[error](refused, privateError{host, destination(address)})
			continue
		}
		var conn net.Conn
		if conn, failed = e.dial(ctx, target, net.JoinHostPort(address.Unmap().String(), port)); failed == nil {
			return conn, nil
		}
	}
	return nil, cmp.Or(failed, refused, errors.New("the name has no address"))
}

// dial connects to address, through the runner's proxy if that applies to target.
func (e *egress) dial(ctx context.Context, target, address string) (net.Conn, error) {
	proxy, err := e.proxyFor(&url.URL{Scheme: "https", Host: target})
	switch {
	case err != nil:
		return nil, err
	case proxy == nil:
		return dialer.DialContext(ctx, "tcp", address)
	case proxy.Scheme != "http" && proxy.Scheme != "https":
		return nil, errors.New("the runner's HTTPS_PROXY must be an http or https address")
	}
	ctx, cancel := context.WithTimeout(ctx, dialWithin)
	defer cancel()
	conn, err := dialer.DialContext(ctx, "tcp", hostPort(proxy))
	if err != nil {
		return nil, err
	}
	if proxy.Scheme == "https" {
		conn = tls.Client(conn, &tls.Config{ServerName: proxy.Hostname()})
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	tunnel, err := connect(conn, proxy, address)
	if err != nil {
		_ = conn.Close()
	}
	return tunnel, err
}

func connect(conn net.Conn, proxy *url.URL, address string) (net.Conn, error) {
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address, Header: http.Header{}}
	if proxy.User != nil {
		password, _ := proxy.User.Password()
		request.Header.Set("Proxy-Authorization", basic(proxy.User.Username(), password))
	}
	if err := request.Write(conn); err != nil {
		return nil, err
	}
	reader := bufio.NewReader(conn)
	reply, err := http.ReadResponse(reader, request) //nolint:bodyclose // the body is the tunnel
	if err != nil {
		return nil, err
	}
	if reply.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the runner's HTTPS_PROXY answered HTTP %d", reply.StatusCode)
	}
	return bufferedConn{conn, reader}, nil
}

func basic(user, password string) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+password))
}

func hostPort(u *url.URL) string {
	port := "80"
	if u.Scheme == "https" {
		port = "443"
	}
	return net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), port))
}

// bufferedConn keeps what was read ahead with an HTTP header.
type bufferedConn struct {
	net.Conn
	reader *bufio.Reader
}

func (b bufferedConn) Read(p []byte) (int, error) { return b.reader.Read(p) }

func (b bufferedConn) CloseWrite() error { return closeWrite(b.Conn) }

func closeWrite(conn net.Conn) error {
	if half, ok := conn.(interface{ CloseWrite() error }); ok {
		return half.CloseWrite()
	}
	return conn.Close()
}

// splice copies both ways until outside has no more to say, or ctx ends.
func splice(ctx context.Context, inside, outside net.Conn) {
	defer context.AfterFunc(ctx, func() { _, _ = inside.Close(), outside.Close() })()
	go func() {
		_, _ = io.Copy(outside, inside)
		_ = closeWrite(outside)
	}()
	_, _ = io.Copy(inside, outside)
}
