package gateway_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"pilotfish/app/demo/fake/fakemodel"
	"pilotfish/runner/gateway"
	"pilotfish/runner/protocol"
)

const mcpToken = "made-up-mcp-token"

func TestMCPServersAnswerThroughTheGateway(t *testing.T) {
	mux := http.NewServeMux()
	mux.Handle("/http/", fakemodel.MCPServer(mcpToken, false))
	mux.Handle("/sse", fakemodel.MCPServer(mcpToken, true))
	url := serve(t, mux.ServeHTTP)
	f := start(t, gateway.Options{})
	// The first URL lacks its slash, so each request is redirected within the origin.
	for _, state := range f.ConnectMCP(t.Context(), []protocol.MCPServer{
		{Name: "http", URL: url + "/http", Token: mcpToken + "\n"}, {Name: "sse", URL: url + "/sse", Token: mcpToken, SSE: true},
	}) {
		client := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil)
		session, err := client.Connect(t.Context(), &mcp.StreamableClientTransport{Endpoint: f.MCPURL(state.Name)}, nil)
		if err != nil || !state.Connected {
			t.Fatalf("%+v: %v", state, err)
		}
		answers := make(chan error)
		for i := range 8 {
			go func() { answers <- callEcho(t.Context(), session, fmt.Sprint("call ", i)) }()
		}
		for range 8 {
			if err := <-answers; err != nil {
				t.Errorf("%s: %v", state.Name, err)
			}
		}
		_ = session.Close()
		if session, err = client.Connect(t.Context(), &mcp.StreamableClientTransport{Endpoint: f.url + "/_mcp/wrong/" + state.Name}, nil); err == nil {
			_ = session.Close()
			t.Errorf("%s answers without the Run's secret", state.Name)
		}
	}
}

func callEcho(ctx context.Context, session *mcp.ClientSession, text string) error {
	result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: "echo", Arguments: map[string]string{"text": text}})
	if err != nil {
		return err
	}
	if got, ok := result.Content[0].(*mcp.TextContent); !ok || got.Text != "echo: "+text {
		return fmt.Errorf("%q was answered with %+v", text, got)
	}
	return nil
}

func TestMCPFailuresNameTheCauseAndKeepTheTokenHome(t *testing.T) {
	elsewhere := unreached(t)
	mux := http.NewServeMux()
	mux.Handle("/http", fakemodel.MCPServer("another-token", false))
	mux.Handle("/sse", fakemodel.MCPServer(mcpToken, true))
	mux.Handle("/moved", http.RedirectHandler(elsewhere, http.StatusTemporaryRedirect))
	mux.HandleFunc("/endpoint", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "event: endpoint\ndata: %s/messages\n\n", elsewhere)
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	mux.HandleFunc("/broken", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	url := serve(t, mux.ServeHTTP)
	f := start(t, gateway.Options{})
	for _, test := range []struct {
		path string
		sse  bool
		want string
	}{
		{"/http", false, "HTTP 401"}, {"/http", true, "HTTP 401"}, {"/sse", false, "url and transport"}, {"/none", true, "Not Found"},
		{"/moved", false, "not followed"}, {"/moved", true, "not followed"}, {"/endpoint", true, "not followed"}, {"/broken", false, "cannot be reached"},
	} {
		state := f.ConnectMCP(t.Context(), []protocol.MCPServer{{Name: "demo", URL: url + test.path + "?key=in-the-url", SSE: test.sse, Token: mcpToken}})[0]
		if state.Connected || !strings.Contains(state.Error, test.want) || strings.Contains(state.Error, "in-the-url") || strings.Contains(state.Error, mcpToken) {
			t.Errorf("%+v: got %+v", test, state)
		}
	}
}
