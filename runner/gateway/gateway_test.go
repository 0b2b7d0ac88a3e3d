package gateway_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"pilotfish/runner/gateway"
	"pilotfish/runner/protocol"
)

const key = "sk-made-up-0123456789"

type fixture struct {
	*gateway.Gateway
	t        *testing.T
	url      string
	failures chan error
}

func start(t *testing.T, variable string, provider http.HandlerFunc) fixture {
	t.Helper()
	upstream := httptest.NewServer(provider)
	t.Cleanup(upstream.Close)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	f := fixture{t: t, url: "http://" + listener.Addr().String(), failures: make(chan error, 1)}
	f.Gateway, err = gateway.Start(listener, gateway.Options{
		Runtime: protocol.Runtime{BaseURL: upstream.URL + "/v1/", KeyVariable: variable, Key: key + "\n"},
		Fail:    func(err error) { f.failures <- err },
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(f.Close)
	return f
}

func (f fixture) open(method, path, key string) *http.Response {
	f.t.Helper()
	request, err := http.NewRequestWithContext(f.t.Context(), method, f.url+path, nil)
	if err != nil {
		f.t.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer "+key)
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		f.t.Fatal(err)
	}
	return reply
}

func (f fixture) call(method, path, key string) (int, string) {
	f.t.Helper()
	reply := f.open(method, path, key)
	defer reply.Body.Close()
	body, _ := io.ReadAll(reply.Body)
	return reply.StatusCode, string(body)
}

func TestKeyIsSwapped(t *testing.T) {
	for variable, want := range map[string]string{"ANTHROPIC_API_KEY": key + "|", "CLAUDE_CODE_OAUTH_TOKEN": "|Bearer " + key} {
		f := start(t, variable, func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprintf(w, "%s %s|%s", r.URL, r.Header.Get("X-Api-Key"), r.Header.Get("Authorization"))
		})
		if _, got := f.call("POST", "/model/messages?beta=true", f.Placeholder); got != "/v1/messages?beta=true "+want {
			t.Errorf("%s: got %q", variable, got)
		}
	}
}

func TestRefusedRequestsNeverReachTheProvider(t *testing.T) {
	f := start(t, "OPENAI_API_KEY", func(_ http.ResponseWriter, r *http.Request) { t.Errorf("reached: %s", r.URL) })
	for _, test := range []struct {
		method, path, key string
		want              int
	}{
		{"POST", "/model/responses", "guess", 401},
		{"POST", "/model/%2e%2e/admin", f.Placeholder, 400},
		{"POST", "/model/../admin", f.Placeholder, 404},
		{"TRACE", "/model/responses", f.Placeholder, 405},
	} {
		if got, _ := f.call(test.method, test.path, test.key); got != test.want {
			t.Errorf("%v: got %d", test, got)
		}
	}
}

func TestRepliesStreamUntilClose(t *testing.T) {
	hungUp := make(chan struct{})
	f := start(t, "OPENAI_API_KEY", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintln(w, "data: first")
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
		close(hungUp)
	})
	reply := f.open("POST", "/model/responses", f.Placeholder)
	defer reply.Body.Close()
	if line, err := bufio.NewReader(reply.Body).ReadString('\n'); line != "data: first\n" {
		t.Fatalf("got %q, %v", line, err)
	}
	f.Close()
	<-hungUp
}

func TestOnlyRefusedInferenceFailsTheRun(t *testing.T) {
	for _, status := range []int{401, 403} {
		f := start(t, "CODEX_API_KEY", func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(status)
			fmt.Fprint(w, `{"error":{"message":"Incorrect API key provided: sk-made-****6789."}}`)
		})
		if _, body := f.call("GET", "/model/models", f.Placeholder); len(f.failures) > 0 || strings.Contains(body, "6789") {
			t.Fatalf("a side call failed the Run, or showed the key: %s", body)
		}
		f.call("POST", "/model/responses", f.Placeholder)
		want := fmt.Sprintf("CODEX_API_KEY (HTTP %d: Incorrect API key provided: [key])", status)
		if err := <-f.failures; !strings.Contains(err.Error(), want) {
			t.Errorf("got %v", err)
		}
	}
}
