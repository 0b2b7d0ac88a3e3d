package clitest

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pilotfish/agents"
	"pilotfish/agents/trace"
)

// FuzzStream holds a parser, whatever it reads, to what the runner relies on.
func FuzzStream(f *testing.F, cli string, runtime agents.Runtime) {
	files, err := filepath.Glob("testdata/*.txt")
	must(f, err)
	for _, file := range files {
		r := Load(f, strings.TrimSuffix(filepath.Base(file), ".txt"))
		// Short seeds are mutated to better effect than whole recordings.
		for lines := range slices.Chunk(strings.SplitAfter(r.Stdout, "\n"), 4) {
			f.Add(strings.Join(lines, ""), r.Stderr, r.ExitCode)
		}
	}
	f.Fuzz(func(t *testing.T, stdout, stderr string, exitCode int) {
		parser := runtime.NewParser(Launch(cli))
		events, outcome := Recording{stdout, stderr, exitCode}.Replay(parser)
		if outcome.Failure == "" && !parser.Ended() {
			t.Error("it succeeded without a final event")
		}
		if _, err := json.Marshal([]any{events, outcome.Usage}); err != nil {
			t.Errorf("the server cannot be sent this: %v", err)
		}
		running := map[string]bool{}
		for _, event := range events {
			if event.Tool != nil {
				running[event.Tool.ID] = event.Tool.State == trace.Running
			}
		}
		for id, left := range running {
			if left {
				t.Errorf("the call %q never ends", id)
			}
		}
	})
}
