package agents

import (
	"encoding/json"
	"slices"
	"strings"

	"pilotfish/agents/trace"
)

// Calls pairs the start of each tool call with its end. The zero value is ready to use.
type Calls struct {
	running []call
}

type call struct {
	subagent string
	tool     trace.Tool
}

// Start records a call, unless it is running already.
func (c *Calls) Start(subagent string, tool trace.Tool) []trace.Event {
	if c.index(tool.ID) >= 0 {
		return nil
	}
	tool.State = trace.Running
	kept := call{subagent, tool}
	kept.tool.Arguments = ""
	c.running = append(c.running, kept)
	return []trace.Event{{Kind: trace.KindTool, Subagent: subagent, Tool: &tool}}
}

// End closes a running call.
func (c *Calls) End(id string, failed bool, result string) []trace.Event {
	i := c.index(id)
	if i < 0 {
		return nil
	}
	ended := c.running[i]
	c.running = slices.Delete(c.running, i, i+1)
	ended.tool.State, ended.tool.Result = trace.Succeeded, result
	if failed {
		ended.tool.State = trace.Failed
	}
	return []trace.Event{{Kind: trace.KindTool, Subagent: ended.subagent, Tool: &ended.tool}}
}

// Abandon fails every call that is still running.
func (c *Calls) Abandon() []trace.Event {
	var events []trace.Event
	for len(c.running) > 0 {
		events = append(events, c.End(c.running[0].tool.ID, true, "Still running when the agent stopped.")...)
	}
	return events
}

func (c *Calls) index(id string) int {
	return slices.IndexFunc(c.running, func(r call) bool { return r.tool.ID == id })
}

// ResultText reads a tool's result, which is a string or a list of content blocks.
// A block without text, such as an image, appears as its type.
func ResultText(content json.RawMessage) string {
	var text string
	if json.Unmarshal(content, &text) == nil {
		return text
	}
	var blocks []struct{ Type, Text string }
	if json.Unmarshal(content, &blocks) != nil {
		return string(content)
	}
	parts := make([]string, len(blocks))
	for i, block := range blocks {
		parts[i] = block.Text
		if block.Type != "text" {
			parts[i] = "[" + block.Type + "]"
		}
	}
	return strings.Join(parts, "\n")
}
