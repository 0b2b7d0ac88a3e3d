package config

import (
	"regexp"
	"slices"
	"strings"

	"pilotfish/agents"
)

const (
	variableFix = "use letters, digits and _, with no digit first"
	modelKeyFix = "put a model key under secrets.env of a variable group, which keeps it from the agent"
)

// reserved lists the variables that would redirect the CLI or lead round the gateway. Letter case is
// ignored, as npm and most proxy clients ignore it.
var reserved = []struct {
	names *regexp.Regexp
	fix   string
}{
	{anyOf("HOME", "TMPDIR", "XDG_CONFIG_HOME", `CLAUDE_\w*CONFIG_DIR`, `CLAUDE_CODE_\w*SETTINGS_PATH`, "CLAUDE_ENV_FILE",
		`CODEX_\w*HOME`, "LD_PRELOAD", "LD_AUDIT", `PILOTFISH_\w*`), "remove it"},
	{anyOf("PATH"), "list the programs' folders in runner.toolchains"},
	{anyOf(`(ANTHROPIC|CLAUDE|OPENAI|CODEX)_\w*URL`, "OPENAI_API_BASE", `CLAUDE_CODE_USE_(BEDROCK|VERTEX|FOUNDRY|MANTLE|GATEWAY|ANTHROPIC_\w+)`,
		"ANTHROPIC_UNIX_SOCKET", "ANTHROPIC_CUSTOM_HEADERS"), "choose the provider with runtimes.<name>.base_url"},
	{anyOf("ANTHROPIC_AUTH_TOKEN"), "give the key as ANTHROPIC_API_KEY or CLAUDE_CODE_OAUTH_TOKEN"},
	{anyOf("(HTTP|HTTPS|ALL|NO)_PROXY", "CLAUDE_CODE_HTTPS?_PROXY"), "set a proxy in the server's own environment"},
	{anyOf("NPM_CONFIG_REGISTRY", "GOPROXY", "GOSUMDB"), "name the registry under registries"},
	{anyOf("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "PIP_CERT", "NPM_CONFIG_CAFILE", "NODE_EXTRA_CA_CERTS"),
		"set it in the runner's own environment"},
}

func anyOf(patterns ...string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(` + strings.Join(patterns, "|") + `)$`)
}

func isModelKey(name string) bool {
	return slices.ContainsFunc(runtimeNames, func(runtime string) bool { return slices.Contains(agents.KeyVariables(runtime), name) })
}

// Env merges the environment variables of an Agent's groups. A later group wins, whether it gives
// the name as a var or as a secret.
func (c *Config) Env(agent *Agent) (vars map[string]string, secrets map[string]Secret) {
	vars, secrets = map[string]string{}, map[string]Secret{}
	for _, name := range agent.VariableGroups {
		override(vars, secrets, c.VariableGroups[name].Vars.Env)
		override(secrets, vars, c.VariableGroups[name].Secrets.Env)
	}
	return vars, secrets
}

// Extra merges the extra variables of an Agent's groups, as Env does.
func (c *Config) Extra(agent *Agent) (vars map[string]any, secrets map[string]Secret) {
	vars, secrets = map[string]any{}, map[string]Secret{}
	for _, name := range agent.VariableGroups {
		override(vars, secrets, c.VariableGroups[name].Vars.Extra)
		override(secrets, vars, c.VariableGroups[name].Secrets.Extra)
	}
	return vars, secrets
}

func override[V, O any](into map[string]V, other map[string]O, values map[string]V) {
	for name, value := range values {
		into[name] = value
		delete(other, name)
	}
}

func (l *loader) checkGroup(key string, group VariableGroup) {
	checkKind(l, key, AsExtra, group.Vars.Extra, group.Secrets.Extra)
	checkKind(l, key, AsEnv, group.Vars.Env, group.Secrets.Env)
}

func checkKind[V any](l *loader, group, kind string, vars map[string]V, secrets map[string]Secret) {
	for name := range vars {
		key := group + ".vars." + kind + "." + name
		l.checkVariable(key, name, kind == AsEnv)
		if isModelKey(name) {
			l.fail(key, "a model key is a secret", modelKeyFix)
		}
	}
	for name, secret := range secrets {
		key := group + ".secrets." + kind + "." + name
		l.checkVariable(key, name, kind == AsEnv)
		if _, ok := vars[name]; ok {
			l.fail(key, "also set in vars."+kind, "keep one of the two")
		}
		l.checkRunSecret(key, secret)
	}
}

func (l *loader) checkVariable(key, name string, env bool) {
	if !variableName.MatchString(name) {
		l.fail(key, "not a variable name", variableFix)
	}
	for _, rule := range reserved {
		if env && rule.names.MatchString(name) {
			l.fail(key, name+" would redirect the CLI or the gateway", rule.fix)
		}
	}
}
