package scripted

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"

	"pilotfish/agents"
)

type message struct {
	ID      string  `json:"id,omitempty"`
	Role    string  `json:"role"`
	Content []block `json:"content"`
	Usage   usage   `json:"usage,omitzero"`
}

type usage struct {
	Input  int64 `json:"input_tokens"`
	Output int64 `json:"output_tokens"`
}

type block struct {
	Type string `json:"type"`
	Text string `json:"text,omitempty"`

	ID    string          `json:"id,omitempty"`
	Name  string          `json:"name,omitempty"`
	Input json.RawMessage `json:"input,omitempty"`

	ToolUseID string `json:"tool_use_id,omitempty"`
	Content   string `json:"content,omitempty"`
	IsError   bool   `json:"is_error,omitempty"`
}

type request struct {
	Model     string    `json:"model"`
	MaxTokens int       `json:"max_tokens"`
	Stream    bool      `json:"stream"`
	System    string    `json:"system,omitempty"`
	Messages  []message `json:"messages"`
}

type streamEvent struct {
	Type    string  `json:"type"`
	Message message `json:"message"`
	Block   block   `json:"content_block"`
	Usage   usage   `json:"usage"`
	Delta   struct {
		Text        string `json:"text"`
		PartialJSON string `json:"partial_json"`
	} `json:"delta"`
}

// ask makes one model request, with no retry.
func (a *agent) ask(ctx context.Context) ([]block, error) {
	body, err := json.Marshal(request{Model: modelName, MaxTokens: 4096, Stream: true, System: a.system, Messages: a.messages})
	if err != nil {
		return nil, err
	}
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, os.Getenv("ANTHROPIC_BASE_URL")+"/v1/messages", bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	post.Header.Set("Content-Type", "application/json")
	post.Header.Set("Anthropic-Version", "2023-06-01")
	if key := os.Getenv("ANTHROPIC_API_KEY"); key != "" {
		post.Header.Set("X-Api-Key", key)
	} else if token := os.Getenv("CLAUDE_CODE_OAUTH_TOKEN"); token != "" {
		post.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := http.DefaultClient.Do(post)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		a.result.APIStatus = response.StatusCode
		detail, _ := io.ReadAll(response.Body)
		return nil, fmt.Errorf("API Error: %d %s", response.StatusCode, detail)
	}
	return a.readReply(response.Body)
}

// readReply prints each block as soon as it is whole, as Claude Code does.
func (a *agent) readReply(stream io.Reader) ([]block, error) {
	var reply []block
	var head message
	var open block
	lines := bufio.NewScanner(stream)
	lines.Buffer(nil, agents.MaxLine)
	for lines.Scan() {
		data, ok := bytes.CutPrefix(lines.Bytes(), []byte("data:"))
		if !ok {
			continue
		}
		var event streamEvent
		if err := json.Unmarshal(data, &event); err != nil {
			return nil, err
		}
		switch event.Type {
		case "message_start":
			head = event.Message
			a.used.Input += head.Usage.Input
		case "content_block_start":
			open = event.Block
			open.Input = nil
		case "content_block_delta":
			open.Text += event.Delta.Text
			open.Input = append(open.Input, event.Delta.PartialJSON...)
		case "content_block_stop":
			reply, head.Content = append(reply, open), []block{open}
			if err := a.out.Encode(line{Type: "assistant", Message: &head}); err != nil {
				return nil, err
			}
		case "message_delta":
			a.used.Output += event.Usage.Output
		case "message_stop":
			return reply, nil
		}
	}
	return nil, errors.Join(errors.New("the model's reply ended early"), lines.Err())
}
