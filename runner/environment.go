package runner

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"pilotfish/agents"
)

// detour matches the variables that the runner leaves unset, and that would take a CLI past its gateway or its config folder.
var detour = regexp.MustCompile(`^(ALL_PROXY|all_proxy|ANTHROPIC_UNIX_SOCKET|CLAUDE_CODE_API_BASE_URL|CLAUDE_CODE_HTTPS?_PROXY|` +
	`CLAUDE_CODE_USE_(BEDROCK|VERTEX|FOUNDRY|MANTLE|GATEWAY|ANTHROPIC_\w+)|CLAUDE_SECURESTORAGE_CONFIG_DIR|CODEX_SQLITE_HOME|CODEX_EXEC_SERVER_URL)$`)

// environment joins the Agent's variables and the fixed ones, which win. The runner's own environment adds nothing.
func (a *attempt) environment(ctx context.Context, fixed map[string]string) (pairs []string) {
	env := map[string]string{"LANG": "C.UTF-8", "GIT_CONFIG_NOSYSTEM": "1", "GIT_TERMINAL_PROMPT": "0", "GIT_EDITOR": "true"}
	for _, name := range slices.Sorted(maps.Keys(a.Env)) {
		if value, taken := fixed[name]; taken && value != a.Env[name] || detour.MatchString(name) {
			a.record(ctx, agents.Warning(fmt.Sprintf("The Agent's variable %s is ignored: the runner decides it.", name)))
			continue
		}
		env[name] = a.Env[name]
	}
	maps.Copy(env, fixed)
	for name, value := range env {
		pairs = append(pairs, name+"="+value)
	}
	return pairs
}
