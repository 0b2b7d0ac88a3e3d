package scripted

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type mcpServers map[string]*mcp.ClientSession

type mcpStatus struct {
	Name   string `json:"name"`
	Status string `json:"status"`
}

// connect reads Claude Code's MCP configuration. A server that does not answer is reported and left out.
func connect(ctx context.Context, config []byte) (mcpServers, []mcpStatus, error) {
	if config == nil {
		return nil, nil, nil
	}
	var file struct {
		Servers map[string]struct{ URL string } `json:"mcpServers"`
	}
	if err := json.Unmarshal(config, &file); err != nil {
		return nil, nil, fmt.Errorf("--mcp-config: %w", err)
	}
	client := mcp.NewClient(&mcp.Implementation{Name: modelName, Version: "1"}, nil)
	servers := mcpServers{}
	var states []mcpStatus
	for _, name := range slices.Sorted(maps.Keys(file.Servers)) {
		status := "failed"
		session, err := client.Connect(ctx, &mcp.StreamableClientTransport{Endpoint: file.Servers[name].URL, DisableStandaloneSSE: true}, nil)
		if err == nil {
			servers[name], status = session, "connected"
		}
		states = append(states, mcpStatus{name, status})
	}
	return servers, states, nil
}

func (s mcpServers) call(ctx context.Context, server, tool string, arguments json.RawMessage) (string, error) {
	session, ok := s[server]
	if !ok {
		return "", fmt.Errorf("the MCP server %s is not connected", server)
	}
	result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		return "", err
	}
	var texts []string
	for _, content := range result.Content {
		if text, ok := content.(*mcp.TextContent); ok {
			texts = append(texts, text.Text)
		}
	}
	if result.IsError {
		return "", errors.New(strings.Join(texts, "\n"))
	}
	return strings.Join(texts, "\n"), nil
}

func (s mcpServers) close() {
	for _, session := range s {
		_ = session.Close()
	}
}
