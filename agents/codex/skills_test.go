package codex_test

import (
	"testing"

	"pilotfish/agents/codex"
	"pilotfish/agents/internal/clitest"
	"pilotfish/runner/protocol"
)

func TestASkillThatMustBeAskedForIsListedSo(t *testing.T) {
	launch := clitest.Launch("codex")
	launch.Skills = []protocol.Skill{{Name: "deploy", Files: map[string]protocol.SkillFile{
		"SKILL.md":           {Content: []byte("---\ndescription: Deploys.\n---\n")},
		"inner/SKILL.md":     {},
		"agents/openai.yaml": {Content: []byte("policy:\n  allow_implicit_invocation: false\n")},
	}}}
	command, err := codex.Runtime{}.Command(launch)
	if err != nil {
		t.Fatal(err)
	}
	clitest.ExpectText(t, string(command.Files["config.toml"]),
		"deploy (/job/config/skills/deploy/SKILL.md): Use it only when the request names it.", "/job/config/skills/deploy/inner/SKILL.md")
}
