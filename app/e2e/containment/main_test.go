// Package containment has the stand-in model drive each real CLI, through the whole server, to try what the
// sandbox forbids. Every attempt has a control in which it succeeds, and aims at something that the test made.
package containment

import (
	"strings"
	"testing"

	"pilotfish/app/e2e"
)

func TestMain(m *testing.M) {
	e2e.Init()
	m.Run()
}

// control stands for the scripted agent with no sandbox, where a CLI's name would.
const control = "control"

var clis = []string{"claude", "codex"}

// setup is the one place that chooses the sandbox under test.
func setup(cli string) e2e.Setup {
	if cli == control {
		return e2e.Setup{}
	}
	return e2e.Setup{CLI: cli}
}

func each(t *testing.T, names []string, test func(t *testing.T, cli string)) {
	t.Parallel()
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, name)
		})
	}
}

// toolOutput is what the agent's tools have told the model, which nothing masks.
func toolOutput(w *e2e.World) string {
	var all []string
	for _, request := range w.Model.Requests() {
		all = append(all, request.ToolResults()...)
	}
	return strings.Join(all, "\n")
}
