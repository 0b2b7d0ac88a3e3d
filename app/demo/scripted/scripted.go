// Package scripted stands in for Claude Code where it is not installed. It carries out what the
// stand-in model asks for, and prints the same stream-json, so that everything around it is real.
package scripted

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"pilotfish/agents/claude"
)

// modelName tells every reader of the Trace that no real model was asked.
const modelName = "scripted"

// line is one line of stream-json.
type line struct {
	Type    string `json:"type"`
	Subtype string `json:"subtype,omitempty"`

	Model      string      `json:"model,omitempty"`
	MCPServers []mcpStatus `json:"mcp_servers,omitempty"`

	Message *message `json:"message,omitempty"`

	IsError    bool                  `json:"is_error,omitempty"`
	Result     string                `json:"result,omitempty"`
	APIStatus  int                   `json:"api_error_status,omitempty"`
	Turns      int                   `json:"num_turns,omitempty"`
	DurationMS int64                 `json:"duration_ms,omitempty"`
	ModelUsage map[string]modelUsage `json:"modelUsage,omitempty"`
}

type modelUsage struct {
	Input  int64 `json:"inputTokens"`
	Output int64 `json:"outputTokens"`
}

type agent struct {
	out      *json.Encoder
	servers  mcpServers
	system   string
	messages []message
	used     modelUsage
	result   line
}

// Main works in the current directory on the prompt from stdin, and returns the exit code. Of the
// process's arguments it reads --append-system-prompt-file= and --mcp-config=.
func Main(stdin io.Reader, stdout io.Writer) int {
	started := time.Now()
	a := &agent{out: json.NewEncoder(stdout), result: line{Type: "result", Subtype: "success"}}
	ctx := context.Background()
	if err := a.start(ctx, stdin); err != nil {
		fmt.Fprintln(os.Stderr, "scripted agent:", err)
		return 1
	}
	defer a.servers.close()
	if err := a.converse(ctx); err != nil {
		a.result.IsError, a.result.Result = true, err.Error()
	}
	a.result.DurationMS = time.Since(started).Milliseconds()
	a.result.ModelUsage = map[string]modelUsage{modelName: a.used}
	if a.out.Encode(a.result) != nil || a.result.IsError {
		return 1
	}
	return 0
}

func (a *agent) start(ctx context.Context, stdin io.Reader) error {
	var input claude.Input
	if err := json.NewDecoder(stdin).Decode(&input); err != nil {
		return fmt.Errorf("reading the prompt as stream-json: %w", err)
	}
	instructions, err := fileArgument("--append-system-prompt-file=")
	if err != nil {
		return err
	}
	a.system = string(instructions)
	a.messages = []message{{Role: "user", Content: []block{{Type: "text", Text: input.Message.Content}}}}
	config, err := fileArgument("--mcp-config=")
	if err != nil {
		return err
	}
	var states []mcpStatus
	if a.servers, states, err = connect(ctx, config); err != nil {
		return err
	}
	return a.out.Encode(line{Type: "system", Subtype: "init", Model: modelName, MCPServers: states})
}

// fileArgument reads the file that an argument names, and is nil without that argument.
func fileArgument(prefix string) ([]byte, error) {
	for _, arg := range os.Args[1:] {
		if path, ok := strings.CutPrefix(arg, prefix); ok {
			return os.ReadFile(path)
		}
	}
	return nil, nil
}

// converse asks the model until a reply calls no tool.
func (a *agent) converse(ctx context.Context) error {
	for {
		a.result.Turns++
		reply, err := a.ask(ctx)
		if err != nil {
			return err
		}
		results := message{Role: "user"}
		for _, b := range reply {
			if b.Type == "text" {
				a.result.Result = b.Text
				continue
			}
			text, err := a.call(ctx, b.Name, b.Input)
			if err != nil {
				text = strings.TrimSpace(err.Error() + "\n" + text)
			}
			results.Content = append(results.Content, block{Type: "tool_result", ToolUseID: b.ID, Content: text, IsError: err != nil})
		}
		if results.Content == nil {
			return nil
		}
		a.messages = append(a.messages, message{Role: "assistant", Content: reply}, results)
		if err := a.out.Encode(line{Type: "user", Message: &results}); err != nil {
			return err
		}
	}
}
