package dispatch

import (
	"context"

	"pilotfish/runner/protocol"
)

// Tool carries out an agent's call.
func (d *Dispatcher) Tool(ctx context.Context, lease protocol.Lease, _ protocol.ToolCall) (protocol.ToolResult, error) {
	_, err := d.held(ctx, lease)
	return protocol.ToolResult{Failed: true}, err
}
