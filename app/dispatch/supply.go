package dispatch

import (
	"cmp"
	"maps"
	"slices"

	"pilotfish/agents"
	"pilotfish/app/config"
	"pilotfish/runner/protocol"
	"pilotfish/templates"
)

// supply gives the Assignment its Runtime and variables. The model key goes to the runner, never into Env.
// Unless the Run is trusted it gets no secret variables, and supply reports whether that withheld any.
func supply(a *protocol.Assignment, cfg *config.Config, agent *config.Agent, trusted bool) (withheld bool, err error) {
	runtime := cfg.Runtimes[agent.Runtime]
	a.Runtime = protocol.Runtime{Name: agent.Runtime, Model: runtime.Model, BaseURL: cmp.Or(runtime.BaseURL, agents.DefaultBaseURL(agent.Runtime))}
	vars, secrets := cfg.Env(agent)
	names := agents.KeyVariables(agent.Runtime)
	var unset error
	for _, name := range names {
		if key := cmp.Or(secrets[name].Value(), vars[name]); key != "" && a.Runtime.Key == "" {
			a.Runtime.KeyVariable, a.Runtime.Key = name, key
		}
		unset = cmp.Or(unset, secrets[name].Missing())
	}
	if a.Runtime.Key == "" {
		if unset != nil {
			return false, templates.Refuse("key_unset", agent.Name, unset.Error())
		}
		return false, templates.Refuse("key_missing", agent.Name, names[0], names[1])
	}
	// A group may be shared with Agents of the other Runtime, whose key must not reach this one either.
	for _, name := range slices.Concat(agents.KeyVariables(config.Claude), agents.KeyVariables(config.Codex)) {
		delete(vars, name)
		delete(secrets, name)
	}
	if withheld = !trusted && len(secrets) > 0; withheld {
		clear(secrets)
	}
	for _, name := range slices.Sorted(maps.Keys(secrets)) {
		if err := secrets[name].Missing(); err != nil {
			return false, templates.Refuse("secret_unset", name, err.Error())
		}
		vars[name] = secrets[name].Value()
		a.Secrets = append(a.Secrets, vars[name])
	}
	a.Env = vars
	return withheld, nil
}
