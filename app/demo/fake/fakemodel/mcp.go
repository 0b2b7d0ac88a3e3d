package fakemodel

import (
	"context"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// MCPServer is a real MCP server for MCP steps to call, with the tools echo, which returns its text, and fail.
// It asks for the token, unless that is empty.
func MCPServer(token string, sse bool) http.Handler {
	type input struct {
		Text string `json:"text"`
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "demo", Version: "1"}, nil)
	for _, name := range []string{"echo", "fail"} {
		mcp.AddTool(server, &mcp.Tool{Name: name}, func(_ context.Context, _ *mcp.CallToolRequest, in input) (*mcp.CallToolResult, any, error) {
			return &mcp.CallToolResult{IsError: name == "fail", Content: []mcp.Content{&mcp.TextContent{Text: name + ": " + in.Text}}}, nil, nil
		})
	}
	pick := func(*http.Request) *mcp.Server { return server }
	var handler http.Handler = mcp.NewStreamableHTTPHandler(pick, nil)
	if sse {
		handler = mcp.NewSSEHandler(pick, nil)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if bearer(r.Header) != token {
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "unknown token "+bearer(r.Header), http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	})
}
