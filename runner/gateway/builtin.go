package gateway

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"pilotfish/runner/protocol"
)

// ToolServer names the MCP server that has the Assignment's Tools.
const ToolServer = "pilotfish"

// ServeTools serves the ToolServer, in place of any earlier one. call gets the arguments as the agent sent them.
func (g *Gateway) ServeTools(tools []protocol.Tool, call func(name string, arguments json.RawMessage) protocol.ToolResult) error {
	server := mcp.NewServer(&mcp.Implementation{Name: ToolServer, Version: "1"}, nil)
	for _, tool := range tools {
		// AddTool would panic.
		var schema struct {
			Type string `json:"type"`
		}
		if json.Unmarshal(tool.Schema, &schema) != nil || schema.Type != "object" {
			return fmt.Errorf("the schema of the tool %q does not describe an object: run the same version on the server and the runner", tool.Name)
		}
		server.AddTool(&mcp.Tool{Name: tool.Name, Description: tool.Description, InputSchema: tool.Schema},
			func(_ context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				result := call(tool.Name, request.Params.Arguments)
				return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: result.Text}}, IsError: result.Failed}, nil
			})
	}
	g.mcp.Store(ToolServer, mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server },
		&mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true}))
	return nil
}
