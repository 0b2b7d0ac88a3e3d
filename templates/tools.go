package templates

import (
	_ "embed"
	"encoding/json"

	"pilotfish/runner/protocol"
)

//go:embed tools.json
var toolFile []byte

// Tools describes every tool that an Agent may be given.
var Tools = func() (tools []protocol.Tool) {
	if err := json.Unmarshal(toolFile, &tools); err != nil {
		panic(err)
	}
	return tools
}()
