package fakemodel

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"
)

type anthropic struct{}

type anthropicMessage struct {
	ID         string           `json:"id"`
	Type       string           `json:"type"`
	Role       string           `json:"role"`
	Model      string           `json:"model"`
	Content    []anthropicBlock `json:"content"`
	StopReason *string          `json:"stop_reason"`
	Usage      anthropicUsage   `json:"usage"`
}

type anthropicUsage struct {
	Input  int `json:"input_tokens,omitempty"`
	Output int `json:"output_tokens"`
}

type anthropicBlock struct {
	Type  string          `json:"type"`
	Text  *string         `json:"text,omitempty"`
	ID    string          `json:"id,omitempty"`
	Name  string          `json:"name,omitempty"`
	Input json.RawMessage `json:"input,omitempty"`
}

type anthropicDelta struct {
	Type        string  `json:"type,omitempty"`
	Text        *string `json:"text,omitempty"`
	PartialJSON string  `json:"partial_json,omitempty"`
	StopReason  string  `json:"stop_reason,omitempty"`
}

type anthropicEvent struct {
	Type    string           `json:"type"`
	Index   *int             `json:"index,omitempty"`
	Message anthropicMessage `json:"message,omitzero"`
	Block   anthropicBlock   `json:"content_block,omitzero"`
	Delta   anthropicDelta   `json:"delta,omitzero"`
	Usage   *anthropicUsage  `json:"usage,omitempty"`
	Error   anthropicError   `json:"error,omitzero"`
}

type anthropicError struct {
	Type    string `json:"type"`
	Message string `json:"message"`
}

// authenticate takes a subscription's token, known by its prefix, only as a bearer token.
func (anthropic) authenticate(header http.Header, keys []string) string {
	key, token := header.Get("X-Api-Key"), bearer(header)
	switch {
	case key == "" && token == "":
		return "x-api-key header is required"
	case key != "" && (!slices.Contains(keys, key) || strings.HasPrefix(key, "sk-ant-oat")):
		return "invalid x-api-key"
	case key == "" && !slices.Contains(keys, token):
		return "Invalid bearer token"
	}
	return ""
}

func (anthropic) check(header http.Header, _ conversation, _ reply) error {
	if header.Get("Anthropic-Version") == "" {
		return errors.New("anthropic-version: header is required")
	}
	return nil
}

func (anthropic) errorBody(status int, message string) any {
	kinds := map[int]string{
		400: "invalid_request_error", 401: "authentication_error", 402: "billing_error", 403: "permission_error",
		404: "not_found_error", 413: "request_too_large", 429: "rate_limit_error", 529: "overloaded_error",
	}
	return anthropicEvent{Type: "error", Error: anthropicError{cmp.Or(kinds[status], "api_error"), message}}
}

func (anthropic) answer(ctx context.Context, w http.ResponseWriter, c conversation, r reply) {
	emit := func(event anthropicEvent) {
		if c.Stream {
			send(w, event.Type, event)
		}
	}
	used := r.tokens()
	message := anthropicMessage{
		ID: "msg_" + rand.Text(), Type: "message", Role: "assistant", Model: c.Model,
		Content: []anthropicBlock{}, Usage: anthropicUsage{used.in, 1},
	}
	emit(anthropicEvent{Type: "message_start", Message: message})
	stop := "end_turn"
	for i, step := range r {
		step.wait(ctx)
		block := anthropicBlock{Type: "text", Text: &step.text}
		opening := anthropicBlock{Type: "text", Text: new("")}
		delta := anthropicDelta{Type: "text_delta", Text: &step.text}
		if step.kind != kindSay {
			name, input := claudeTool(step)
			stop = "tool_use"
			block = anthropicBlock{Type: "tool_use", ID: "toolu_" + rand.Text(), Name: name, Input: json.RawMessage(input)}
			opening = anthropicBlock{Type: "tool_use", ID: block.ID, Name: name, Input: json.RawMessage("{}")}
			delta = anthropicDelta{Type: "input_json_delta", PartialJSON: input}
		}
		message.Content = append(message.Content, block)
		emit(anthropicEvent{Type: "content_block_start", Index: &i, Block: opening})
		emit(anthropicEvent{Type: "content_block_delta", Index: &i, Delta: delta})
		emit(anthropicEvent{Type: "content_block_stop", Index: &i})
	}
	emit(anthropicEvent{Type: "message_delta", Delta: anthropicDelta{StopReason: stop}, Usage: &anthropicUsage{Output: used.out}})
	emit(anthropicEvent{Type: "message_stop"})
	if !c.Stream {
		message.StopReason, message.Usage.Output = &stop, used.out
		writeJSON(w, http.StatusOK, message)
	}
}

// claudeTool is the call that makes Claude Code take a step.
func claudeTool(step Step) (name, input string) {
	type fields = map[string]string
	switch step.kind {
	case kindShell:
		return "Bash", encode(fields{"command": step.text})
	case kindWriteFile:
		return "Write", encode(fields{"file_path": step.name, "content": step.text})
	case kindPlan:
		todos := make([]fields, len(step.plan))
		for i, todo := range step.plan {
			todos[i] = fields{"content": todo.Text, "activeForm": todo.Text, "status": planStatus(todo.State)}
		}
		return "TodoWrite", encode(map[string][]fields{"todos": todos})
	case kindMCP:
		return "mcp__" + step.server + "__" + step.name, step.text
	case kindSubagent:
		return "Agent", encode(fields{"description": step.name, "prompt": step.text, "subagent_type": "general-purpose"})
	default:
		return step.name, step.text
	}
}
