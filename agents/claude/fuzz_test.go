package claude_test

import (
	"testing"

	"pilotfish/agents/claude"
	"pilotfish/agents/internal/clitest"
)

func FuzzStream(f *testing.F) { clitest.FuzzStream(f, "claude", claude.Runtime{}) }
