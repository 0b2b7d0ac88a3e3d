package gateway_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"pilotfish/runner/gateway"
	"pilotfish/runner/protocol"
)

// proxied is the fixture with a client that follows the agent's variables, and trusts the servers of httptest.
func (f fixture) proxied() fixture {
	proxy, err := url.Parse(f.Env()["HTTPS_PROXY"])
	if err != nil {
		f.t.Fatal(err)
	}
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	f.client = server.Client()
	f.client.Transport.(*http.Transport).Proxy = http.ProxyURL(proxy)
	return f
}

// named gives a server a name that the certificate of httptest has, and returns its address and a rule for it.
func named(t *testing.T, address string) (string, []protocol.Host) {
	address = strings.Replace(address, "127.0.0.1", "example.com", 1)
	_, rule, _ := strings.Cut(address, "://")
	return address, []protocol.Host{host(t, rule)}
}

func greet(w http.ResponseWriter, r *http.Request) {
	fmt.Fprintf(w, "hello%s.", r.Header.Get("Proxy-Authorization"))
}

func TestListedHostsAreReached(t *testing.T) {
	secure := httptest.NewTLSServer(http.HandlerFunc(greet))
	defer secure.Close()
	for _, server := range []string{secure.URL, serve(t, greet)} {
		address, hosts := named(t, server)
		start(t, gateway.Options{Network: protocol.Network{Hosts: hosts, AllowPrivate: loopback}}).proxied().expect(200, "hello.", "GET", address, "")
	}
}

func TestProxyRefusals(t *testing.T) {
	address, hosts := named(t, unreached(t))
	f := start(t, gateway.Options{Network: protocol.Network{Hosts: hosts}}).proxied()
	for range 2 {
		f.expect(403, "127.0.0.1/32 to the Agent's network.allow_private", "GET", address, "")
	}
	f.warned("network.allow_private")
	for i := range 60 {
		f.expect(403, "network.hosts", "GET", strings.Replace(address, "example", fmt.Sprint("unlisted", i), 1), "")
	}
	if len(f.events) != 50 {
		t.Errorf("%d warnings", len(f.events))
	}
	f.client.Transport = &http.Transport{Proxy: func(*http.Request) (*url.URL, error) { return url.Parse(f.url) }}
	f.expect(407, "password", "GET", address, "")
}

func TestTheRunnersProxyGetsTheCheckedAddress(t *testing.T) {
	server := serve(t, greet)
	address, hosts := named(t, server)
	seen := make(chan string, 1)
	proxy := serve(t, func(w http.ResponseWriter, r *http.Request) {
		seen <- r.Method + " " + r.Host + " " + r.Header.Get("Proxy-Authorization")
		if r.Method == http.MethodConnect {
			conn, _, _ := http.NewResponseController(w).Hijack()
			defer conn.Close()
			fmt.Fprint(conn, "HTTP/1.1 200 OK\r\n\r\n")
			_, _ = conn.Read(make([]byte, 4096))
			fmt.Fprint(conn, "HTTP/1.0 200 OK\r\n\r\ntunneled")
		}
	})
	for name, value := range map[string]string{"HTTPS_PROXY": strings.Replace(proxy, "//", "//a:b@", 1), "HTTP_PROXY": proxy, "NO_PROXY": "none"} {
		t.Setenv(name, value)
		t.Setenv(strings.ToLower(name), value)
	}
	f := start(t, gateway.Options{Runtime: claude("http://model.invalid"), Network: protocol.Network{Hosts: hosts, AllowPrivate: loopback}})
	f.proxied().expect(200, "tunneled", "GET", address, "")
	if got := <-seen; got != "CONNECT "+strings.TrimPrefix(server, "http://")+" Basic YTpi" {
		t.Errorf("got %q", got)
	}
	f.infer(200, "", messages, "{}")
	if got := <-seen; got != "POST model.invalid " {
		t.Errorf("got %q", got)
	}
}

func TestForwardLastsUntilClose(t *testing.T) {
	service, entrance := listen(t), listen(t)
	defer service.Close()
	f := start(t, gateway.Options{Network: protocol.Network{Forwards: map[string]string{"db": service.Addr().String()}}})
	f.Forward("db", entrance)
	client, err := net.Dial("tcp", entrance.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	served, err := service.Accept()
	if err != nil {
		t.Fatal(err)
	}
	defer served.Close()
	fmt.Fprintln(served, "ready")
	var got string
	if _, err := fmt.Fscanln(client, &got); got != "ready" {
		t.Fatalf("got %q, %v", got, err)
	}
	f.Close()
	if rest, _ := io.ReadAll(client); len(rest) > 0 {
		t.Errorf("got %q", rest)
	}
}
