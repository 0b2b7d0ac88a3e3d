package codex

import (
	"bytes"
	"regexp"

	"pilotfish/agents"
	"pilotfish/agents/trace"
)

// logFilter makes Codex log what its events leave out: the model, and which MCP server failed.
const logFilter = "error,codex_exec=info,codex_mcp::rmcp_client=warn"

var (
	modelLog = regexp.MustCompile(`codex_exec: Codex initialized with event: .*? model: "([^"]+)"`)
	// The cause comes after the Rust types of the transport, when those are named.
	mcpFailureLog = regexp.MustCompile(`MCP server startup failed server_name="([^"]+)" error=(?:.*\] error: )?(.*)`)
	// A call that Codex itself turns down, such as a patch that does not apply, has no item.
	refusedCallLog = regexp.MustCompile(`codex_core::tools::router: error=(.*)`)
)

func (p *parser) Stderr(line []byte) []trace.Event {
	if match := modelLog.FindSubmatch(line); match != nil {
		p.model = string(match[1])
		return p.start()
	}
	if match := mcpFailureLog.FindSubmatch(line); match != nil {
		return p.learn(trace.MCPServer{Name: string(match[1]), Error: string(match[2])})
	}
	if match := refusedCallLog.FindSubmatch(line); match != nil {
		return agents.Warning("A tool call failed: " + string(match[1]))
	}
	if !bytes.Contains(line, []byte("Z  INFO ")) {
		p.stderr.Add(line)
	}
	return nil
}
