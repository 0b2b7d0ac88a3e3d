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
	return object{"type": "error", "error": object{"type": cmp.Or(kinds[status], "api_error"), "message": message}}
}

func (anthropic) answer(ctx context.Context, w http.ResponseWriter, c conversation, r reply) {
	used, stop, content := r.tokens(), "end_turn", []object{}
	message := object{
		"id": "msg_" + rand.Text(), "type": "message", "role": "assistant", "model": c.Model,
		"content": content, "stop_reason": nil, "usage": object{"input_tokens": used.in, "output_tokens": 1},
	}
	c.send(w, "message_start", object{"message": message})
	for i, step := range r {
		step.wait(ctx)
		block, delta := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": step.text}
		// A block opens with one field empty, which its delta fills.
		field, whole := "text", any(step.text)
		if step.kind != kindSay {
			name, input := claudeTool(step)
			block = object{"type": "tool_use", "id": "toolu_" + rand.Text(), "name": name, "input": object{}}
			delta = object{"type": "input_json_delta", "partial_json": input}
			stop, field, whole = "tool_use", "input", json.RawMessage(input)
		}
		c.send(w, "content_block_start", object{"index": i, "content_block": block})
		c.send(w, "content_block_delta", object{"index": i, "delta": delta})
		c.send(w, "content_block_stop", object{"index": i})
		block[field], content = whole, append(content, block)
	}
	c.send(w, "message_delta", object{"delta": object{"stop_reason": stop}, "usage": object{"output_tokens": used.out}})
	c.send(w, "message_stop", object{})
	if !c.Stream {
		message["content"], message["stop_reason"], message["usage"] = content, stop, object{"input_tokens": used.in, "output_tokens": used.out}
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
