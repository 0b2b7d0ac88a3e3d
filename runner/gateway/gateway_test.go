package gateway_test

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"

	"pilotfish/agents/trace"
	"pilotfish/runner/gateway"
	"pilotfish/runner/protocol"
)

const key = "sk-made-up-0123456789"

var loopback = []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}

type fixture struct {
	*gateway.Gateway
	t        *testing.T
	url      string
	client   *http.Client
	failures chan error
	events   chan trace.Event
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func unreached(t *testing.T) string {
	return serve(t, func(_ http.ResponseWriter, r *http.Request) { t.Errorf("reached: %s", r.URL) })
}

func listen(t *testing.T) net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	return listener
}

// start leaves no default that leads off this machine: every name resolves to loopback.
func start(t *testing.T, options gateway.Options) fixture {
	t.Helper()
	listener := listen(t)
	f := fixture{
		t: t, url: "http://" + listener.Addr().String(), client: &http.Client{Transport: &http.Transport{}},
		failures: make(chan error, 10), events: make(chan trace.Event, 100),
	}
	if options.Runtime.Name == "" {
		options.Runtime = codex(unreached(t))
	}
	if options.Admit == nil {
		options.Admit = func(context.Context, trace.Usage) error { return nil }
	}
	options.URL, options.Fail, options.Record = f.url, func(err error) { f.failures <- err }, func(e trace.Event) { f.events <- e }
	options.Lookup = func(_ context.Context, _, host string) ([]netip.Addr, error) {
		if strings.HasPrefix(host, "unlisted") {
			t.Errorf("%s was looked up", host)
		}
		return []netip.Addr{netip.MustParseAddr("127.0.0.1")}, nil
	}
	var err error
	if f.Gateway, err = gateway.Start(listener, options); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(f.Close)
	return f
}

func claude(url string) protocol.Runtime {
	return protocol.Runtime{Name: "claude", BaseURL: url, KeyVariable: "ANTHROPIC_API_KEY", Key: key + "\n"}
}

func codex(url string) protocol.Runtime {
	return protocol.Runtime{Name: "codex", BaseURL: url + "/v1/", KeyVariable: "CODEX_API_KEY", Key: key}
}

// open takes headers as names and values in turn.
func (f fixture) open(method, url, body string, headers ...string) *http.Response {
	f.t.Helper()
	request, err := http.NewRequestWithContext(f.t.Context(), method, url, strings.NewReader(body))
	if err != nil {
		f.t.Fatal(err)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	reply, err := f.client.Do(request)
	if err != nil {
		f.t.Fatal(err)
	}
	return reply
}

// expect returns the body of a reply that must have this status and hold part.
func (f fixture) expect(status int, part, method, url, body string, headers ...string) string {
	f.t.Helper()
	reply := f.open(method, url, body, headers...)
	defer reply.Body.Close()
	got, _ := io.ReadAll(reply.Body)
	if reply.StatusCode != status || !strings.Contains(string(got), part) {
		f.t.Errorf("%s %.200s %.200s: got %d %s, want %d %s", method, url, body, reply.StatusCode, got, status, part)
	}
	return string(got)
}

func (f fixture) warned(part string) {
	f.t.Helper()
	if len(f.events) != 1 {
		f.t.Fatalf("%d events, want one with %q", len(f.events), part)
	}
	if event := <-f.events; event.Kind != trace.KindWarning || !strings.Contains(event.Text, part) {
		f.t.Errorf("got %+v, want %q", event, part)
	}
}
