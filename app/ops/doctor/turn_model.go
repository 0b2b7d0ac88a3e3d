package doctor

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"time"
)

const (
	// Only a shell that ran turnCommand has turnOutput to send back.
	turnCommand = "echo pilotfish-$((6 * 7))"
	turnOutput  = "pilotfish-42"
	turnCallID  = "toolu_pilotfish_doctor"
	turnAnswer  = "The command ran."
)

// turnModel speaks both providers' APIs. It asks for one shell command, and then says whether that ran.
type turnModel struct {
	*http.Server
	url string
}

func startTurnModel() (turnModel, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return turnModel{}, err
	}
	routes := http.NewServeMux()
	routes.Handle("POST /v1/messages", turnRoute(anthropicTurn))
	routes.Handle("POST /responses", turnRoute(openAITurn))
	server := &http.Server{Handler: routes, ReadHeaderTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }()
	return turnModel{server, "http://" + listener.Addr().String()}, nil
}

// turnRoute writes a reply: the answer or, while that is empty, the call.
type turnRoute func(send func(event, fields string), request []byte, answer string)

func (reply turnRoute) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	request, _ := io.ReadAll(http.MaxBytesReader(w, r.Body, 32<<20))
	answer := ""
	if bytes.Contains(request, []byte(turnOutput)) {
		answer = turnAnswer
	} else if bytes.Contains(request, []byte(turnCallID)) {
		answer = "The command did not run."
	}
	w.Header().Set("Content-Type", "text/event-stream")
	reply(func(event, fields string) {
		_, _ = fmt.Fprintf(w, "event: %s\ndata: {\"type\":%[1]q%s}\n\n", event, fields)
	}, request, answer)
}

func anthropicTurn(send func(event, fields string), _ []byte, answer string) {
	block, delta, stop := `{"type":"text","text":""}`, fmt.Sprintf(`{"type":"text_delta","text":%q}`, answer), "end_turn"
	if answer == "" {
		block, stop = fmt.Sprintf(`{"type":"tool_use","id":%q,"name":"Bash","input":{}}`, turnCallID), "tool_use"
		delta = fmt.Sprintf(`{"type":"input_json_delta","partial_json":%q}`, `{"command":`+strconv.Quote(turnCommand)+`}`)
	}
	send("message_start", `,"message":{"id":"msg_`+stop+`","type":"message","role":"assistant","model":"doctor","content":[],"usage":{"input_tokens":1,"output_tokens":1}}`)
	send("content_block_start", `,"index":0,"content_block":`+block)
	send("content_block_delta", `,"index":0,"delta":`+delta)
	send("content_block_stop", `,"index":0`)
	send("message_delta", `,"delta":{"stop_reason":"`+stop+`"},"usage":{"output_tokens":1}`)
	send("message_stop", "")
}

func openAITurn(send func(event, fields string), request []byte, answer string) {
	arguments := `{"cmd":` + strconv.Quote(turnCommand) + `}`
	var item string
	switch {
	case answer != "":
		item = fmt.Sprintf(`{"type":"message","role":"assistant","id":"msg_1","content":[{"type":"output_text","text":%q}]}`, answer)
	case bytes.Contains(request, []byte(`"name":"exec"`)):
		// Most models call Codex's tools from JavaScript.
		item = fmt.Sprintf(`{"type":"custom_tool_call","call_id":%q,"name":"exec","input":%q}`, turnCallID, "text(await tools.exec_command("+arguments+"))")
	default:
		item = fmt.Sprintf(`{"type":"function_call","call_id":%q,"name":"exec_command","arguments":%q}`, turnCallID, arguments)
	}
	send("response.output_item.done", `,"item":`+item)
	send("response.completed", `,"response":{"id":"resp_1","usage":{"input_tokens":1,"output_tokens":1,"total_tokens":2}}`)
}
