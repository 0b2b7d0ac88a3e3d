package dispatch

import (
	"cmp"

	"pilotfish/agents/trace"
	"pilotfish/app/config"
	"pilotfish/app/store"
	"pilotfish/app/task"
	"pilotfish/runner/protocol"
	"pilotfish/templates"
)

// spentToday is by the Agent's name.
func spentToday(q store.Queries) (map[string]store.Spend, error) {
	spent := map[string]store.Spend{}
	spends, err := q.Spends(store.Day(store.Now()))
	for _, spend := range spends {
		spent[spend.Agent] = *spend
	}
	return spent, err
}

// budget caps an attempt by the Agent's caps per Run and by what is left of its day.
func budget(q store.Queries, a *protocol.Assignment, agent *config.Agent) error {
	today, err := spentToday(q)
	spent := today[agent.Name]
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
	today, err := spentToday(tx.Queries)
	if known && today[agent.Name].Tokens > agent.Limits.DailyTokens {
		run.Halt = templates.Say("halt_daily")
	}
	return err
}
