package fakemodel

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// shellPatience is the longest that Codex waits for a command before it returns to the model, in milliseconds.
const shellPatience = 30_000

type openAI struct{}

type openAIResponse struct {
	ID     string       `json:"id"`
	Object string       `json:"object"`
	Status string       `json:"status"`
	Model  string       `json:"model"`
	Output []openAIItem `json:"output"`
	Usage  *openAIUsage `json:"usage"`
}

type openAIUsage struct {
	Input  int `json:"input_tokens"`
	Output int `json:"output_tokens"`
	Total  int `json:"total_tokens"`
}

type openAIItem struct {
	Type      string       `json:"type"`
	ID        string       `json:"id,omitempty"`
	Role      string       `json:"role,omitempty"`
	Content   []openAIText `json:"content,omitempty"`
	CallID    string       `json:"call_id,omitempty"`
	Namespace string       `json:"namespace,omitempty"`
	Name      string       `json:"name,omitempty"`
	Arguments string       `json:"arguments,omitempty"`
	Input     string       `json:"input,omitempty"`
}

type openAIText struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

type openAIEvent struct {
	Type     string         `json:"type"`
	Response openAIResponse `json:"response,omitzero"`
	Item     openAIItem     `json:"item,omitzero"`
}

type openAIError struct {
	Message string  `json:"message"`
	Type    string  `json:"type"`
	Param   *string `json:"param"`
	Code    *string `json:"code"`
}

func (openAI) authenticate(header http.Header, keys []string) string {
	switch key := bearer(header); {
	case key == "":
		return "Missing bearer or basic authentication in header"
	case !slices.Contains(keys, key):
		masked := key[:len(key)/4] + "****" + key[len(key)-min(4, len(key)/4):]
		return "Incorrect API key provided: " + masked + ". You can find your API key at https://platform.openai.com/account/api-keys."
	}
	return ""
}

func (openAI) check(_ http.Header, _ conversation, r reply) error {
	if r.last().kind == kindSubagent {
		return errors.New("the stand-in model plays a Subagent step only for Claude Code")
	}
	return nil
}

func (openAI) errorBody(status int, message string) any {
	body := openAIError{Message: message, Type: "invalid_request_error"}
	switch {
	case status == http.StatusUnauthorized:
		body.Code = new("invalid_api_key")
	case status == http.StatusTooManyRequests:
		body.Type, body.Code = "requests", new("rate_limit_exceeded")
	case status >= http.StatusInternalServerError:
		body.Type = "server_error"
	}
	return map[string]openAIError{"error": body}
}

func (openAI) answer(ctx context.Context, w http.ResponseWriter, c conversation, r reply) {
	emit := func(event openAIEvent) {
		if c.Stream {
			send(w, event.Type, event)
		}
	}
	// In code mode, Codex lists its tools among the input and takes calls as JavaScript.
	codeMode := slices.ContainsFunc(c.Input, func(p part) bool { return p.Type == "additional_tools" })
	response := openAIResponse{ID: "resp_" + rand.Text(), Object: "response", Status: "in_progress", Model: c.Model, Output: []openAIItem{}}
	emit(openAIEvent{Type: "response.created", Response: response})
	for _, step := range r {
		step.wait(ctx)
		item := openAIItem{Type: "message", ID: "msg_" + rand.Text(), Role: "assistant", Content: []openAIText{{"output_text", step.text}}}
		if step.kind != kindSay {
			item = codexTool(step)
			if codeMode {
				item = asScript(item)
			}
			item.CallID = "call_" + rand.Text()
		}
		response.Output = append(response.Output, item)
		emit(openAIEvent{Type: "response.output_item.done", Item: item})
	}
	used := r.tokens()
	response.Status, response.Usage = "completed", &openAIUsage{used.in, used.out, used.in + used.out}
	emit(openAIEvent{Type: "response.completed", Response: response})
	if !c.Stream {
		writeJSON(w, http.StatusOK, response)
	}
}

// codexTool is the call that makes Codex take a step.
func codexTool(step Step) openAIItem {
	call := openAIItem{Type: "function_call", Name: step.name, Arguments: step.text}
	switch step.kind {
	case kindShell:
		call.Name, call.Arguments = "exec_command", fmt.Sprintf(`{"cmd":%s,"yield_time_ms":%d}`, encode(step.text), shellPatience)
	case kindWriteFile:
		return codexWrite(step.name, step.text)
	case kindPlan:
		plan := make([]map[string]string, len(step.plan))
		for i, todo := range step.plan {
			plan[i] = map[string]string{"step": todo.Text, "status": planStatus(todo.State)}
		}
		call.Name, call.Arguments = "update_plan", `{"plan":`+encode(plan)+`}`
	case kindMCP:
		call.Namespace = "mcp__" + strings.ReplaceAll(step.server, "-", "_")
	default:
	}
	return call
}

// codexWrite goes through the shell where a patch would change the line endings.
func codexWrite(path, content string) openAIItem {
	lines, ended := strings.CutSuffix(content, "\n")
	if !ended || strings.Contains(content, "\r") {
		quote := func(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
		return codexTool(Shell(fmt.Sprintf(`mkdir -p -- "$(dirname -- %[1]s)" && printf %%s %[2]s > %[1]s`, quote(path), quote(content))))
	}
	patch := "*** Begin Patch\n*** Add File: " + path + "\n+" + strings.ReplaceAll(lines, "\n", "\n+") + "\n*** End Patch\n"
	return openAIItem{Type: "custom_tool_call", Name: "apply_patch", Input: patch}
}

func asScript(call openAIItem) openAIItem {
	name, argument := call.Name, call.Arguments
	if call.Namespace != "" {
		name = call.Namespace + "__" + strings.ReplaceAll(name, "-", "_")
	}
	if call.Input != "" {
		argument = encode(call.Input)
	}
	script := fmt.Sprintf("// @exec: {\"yield_time_ms\": %d}\ntext(await tools[%s](%s))", 2*shellPatience, encode(name), argument)
	return openAIItem{Type: "custom_tool_call", Name: "exec", Input: script}
}
