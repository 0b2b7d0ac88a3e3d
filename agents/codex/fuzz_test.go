package codex_test

import (
	"testing"

	"pilotfish/agents/codex"
	"pilotfish/agents/internal/clitest"
)

func FuzzStream(f *testing.F) { clitest.FuzzStream(f, "codex", codex.Runtime{}) }
