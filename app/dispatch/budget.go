package dispatch

import (
	"cmp"
	"slices"

	"pilotfish/agents/trace"
	"pilotfish/app/config"
	"pilotfish/app/store"
	"pilotfish/app/task"
	"pilotfish/runner/protocol"
	"pilotfish/templates"
)

// budget caps an attempt by the Agent's caps per Run and by what is left of its day.
func (d *Dispatcher) budget(q store.Queries, a *protocol.Assignment, agent *config.Agent) error {
	l, err := d.load(q)
	spent := l.spent[agent.Name]
	a.MaxTokens, a.MaxCostUSD = max(1, agent.Limits.DailyTokens-spent.Tokens), max(0.01, agent.Limits.DailyCost-spent.CostUSD)
	a.MaxTokens = min(a.MaxTokens, cmp.Or(agent.Limits.RunTokens, a.MaxTokens))
	a.MaxCostUSD = min(a.MaxCostUSD, cmp.Or(agent.Limits.RunCost, a.MaxCostUSD))
	return err
}

// charge books a Run's usage. Runs that work side by side were each given all that was left of the day,
// so those still at work are halted when it is gone.
func (d *Dispatcher) charge(tx *store.Tx, run *task.Run, total trace.Usage) error {
	if err := tx.Charge(run, total); err != nil {
		return err
	}
	agent, known := d.Config().Agent(run.Agent)
	spends, err := tx.Spends(store.Day(store.Now()))
	if known && slices.ContainsFunc(spends, func(s *store.Spend) bool { return s.Agent == agent.Name && s.Tokens > agent.Limits.DailyTokens }) {
		run.Halt = templates.Say("halt_daily")
	}
	return err
}
