package codex

import (
	"encoding/json"
	"regexp"
	"strings"

	"pilotfish/agents"
	"pilotfish/agents/trace"
)

// event is one line of `codex exec --json`.
type event struct {
	Type    string  `json:"type"`
	Message string  `json:"message"`
	Error   problem `json:"error"`
	Item    item    `json:"item"`
	Usage   struct {
		Input  int64 `json:"input_tokens"`
		Cached int64 `json:"cached_input_tokens"`
		Output int64 `json:"output_tokens"`
	} `json:"usage"`
}

type problem struct {
	Message string `json:"message"`
}

// item has the fields of every type of item.
type item struct {
	ID      string `json:"id"`
	Type    string `json:"type"`
	Status  string `json:"status"`
	Text    string `json:"text"`
	Message string `json:"message"`

	Command string `json:"command"`
	Output  string `json:"aggregated_output"`

	Changes []struct {
		Path string `json:"path"`
		Kind string `json:"kind"`
	} `json:"changes"`

	Server    string          `json:"server"`
	Tool      string          `json:"tool"`
	Prompt    string          `json:"prompt"`
	Query     string          `json:"query"`
	Arguments json.RawMessage `json:"arguments"`
	Error     problem         `json:"error"`
	Result    struct {
		Content json.RawMessage `json:"content"`
	} `json:"result"`

	Todos []struct {
		Text      string `json:"text"`
		Completed bool   `json:"completed"`
	} `json:"items"`
}

// describe reports false for an item that is not a tool call.
func (it item) describe(launch agents.Launch) (trace.Tool, bool) {
	tool := trace.Tool{ID: it.ID}
	switch it.Type {
	case "command_execution":
		script := unwrapShell(it.Command)
		tool.Name, tool.Summary, tool.Arguments = "Shell", script, arguments("command", script)
	case "file_change":
		paths := make([]string, len(it.Changes))
		for i, change := range it.Changes {
			paths[i] = launch.Relative(change.Path)
		}
		tool.Name, tool.Summary, tool.Arguments = "Edit", strings.Join(paths, ", "), arguments("changes", it.Changes)
	case "mcp_tool_call":
		tool.Name, tool.Server, tool.Arguments = it.Tool, it.Server, string(it.Arguments)
	case "collab_tool_call":
		tool.Name, tool.Summary, tool.Arguments = it.Tool, it.Prompt, arguments("prompt", it.Prompt)
	case "web_search":
		tool.Name, tool.Summary, tool.Arguments = "WebSearch", it.Query, arguments("query", it.Query)
	default:
		return tool, false
	}
	tool.Summary = agents.FirstLine(tool.Summary)
	return tool, true
}

// arguments is a JSON object of one key, with characters such as & left readable.
func arguments[T any](key string, value T) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(map[string]T{key: value}) // The value came from JSON.
	return strings.TrimSpace(text.String())
}

// plan has no running step: Codex reports only which steps are complete.
func (it item) plan() []trace.Step {
	steps := make([]trace.Step, len(it.Todos))
	for i, todo := range it.Todos {
		steps[i] = trace.Step{Text: todo.Text, State: trace.Pending}
		if todo.Completed {
			steps[i].State = trace.Succeeded
		}
	}
	return steps
}

var shellPrefix = regexp.MustCompile(`^\S*sh -l?c `)

// unwrapShell recovers the model's script from `/bin/bash -c '<script>'`. Besides reading
// better, a secret with a quote in it is only recognised once the quoting is undone.
func unwrapShell(command string) string {
	prefix := shellPrefix.FindString(command)
	if prefix == "" {
		return command
	}
	var script strings.Builder
	var quote byte
	for i := len(prefix); i < len(command); i++ {
		switch c := command[i]; {
		case quote == 0 && c == ' ':
			return command
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
		case quote != 0 && c == quote:
			quote = 0
		case c == '\\' && i+1 < len(command) && (quote == 0 || quote == '"' && strings.IndexByte("\"\\$`", command[i+1]) >= 0):
			i++
			script.WriteByte(command[i])
		default:
			script.WriteByte(c)
		}
	}
	if quote != 0 {
		return command
	}
	return script.String()
}
