package dispatch

import (
	"cmp"
	"context"
	"slices"

	"pilotfish/agents/trace"
	"pilotfish/app/config"
	"pilotfish/app/store"
	"pilotfish/app/task"
	"pilotfish/runner/protocol"
	"pilotfish/templates"
)

// load is what is under way and what was spent today, on all servers.
type load struct {
	cfg    *config.Config
	leased []*task.Run
	spent  map[string]store.Spend
}

func (d *Dispatcher) load(q store.Queries) (l load, err error) {
	l = load{cfg: d.Config(), spent: map[string]store.Spend{}}
	if l.leased, err = q.LeasedRuns(); err != nil {
		return l, err
	}
	spends, err := q.Spends(store.Day(store.Now()))
	for _, spend := range spends {
		l.spent[spend.Agent] = *spend
	}
	return l, err
}

func (l load) count(match func(*task.Run) bool) (n int) {
	for _, run := range l.leased {
		if match(run) {
			n++
		}
	}
	return n
}

// A hold is why a Run cannot start, in Markdown. The zero hold is none.
type hold struct {
	reason string
	// slot means that it ends as soon as another Run does.
	slot bool
}

// holds says which limit keeps an Agent from starting a Run on a Computer.
func (l load) holds(name string, computer protocol.Computer) hold {
	agent, ok := l.cfg.Agent(name)
	if !ok {
		return hold{reason: templates.Say("agent_gone", name)}
	}
	spent, share := l.spent[name], max(1, computer.Slots/2)
	switch {
	case spent.Tokens >= agent.Limits.DailyTokens:
		return hold{reason: templates.Say("waiting_daily", "limits.daily_tokens")}
	case spent.CostUSD >= agent.Limits.DailyCost:
		return hold{reason: templates.Say("waiting_daily", "limits.daily_cost")}
	case agent.MaxParallel > 0 && l.count(func(r *task.Run) bool { return r.Agent == name }) >= agent.MaxParallel:
		return hold{reason: templates.Say("waiting_agent", templates.Count(agent.MaxParallel, "Run")), slot: true}
	case l.count(func(r *task.Run) bool { return r.Computer == computer.Name }) >= computer.Slots:
		return hold{reason: templates.Say("waiting_computer"), slot: true}
	case agent.MaxParallel == 0 && l.count(func(r *task.Run) bool { return r.Agent == name && r.Computer == computer.Name }) >= share:
		return hold{reason: templates.Say("waiting_agent", templates.Count(share, "Run")), slot: true}
	}
	return hold{}
}

// next picks, of the Runs that no limit holds, the oldest in the repositories with the least work under way. 0 is none.
func (d *Dispatcher) next(q store.Queries, computer protocol.Computer) (int64, error) {
	heads, err := q.QueueHeads()
	if len(heads) == 0 || err != nil {
		return 0, err
	}
	l, err := d.load(q)
	if err != nil {
		return 0, err
	}
	if heads = slices.DeleteFunc(heads, func(r *task.Run) bool { return l.holds(r.Agent, computer).reason != "" }); len(heads) == 0 {
		return 0, nil
	}
	inRepo := map[int64]int{}
	for _, run := range l.leased {
		inRepo[run.RepoID]++
	}
	return slices.MinFunc(heads, func(a, b *task.Run) int {
		return cmp.Or(cmp.Compare(inRepo[a.RepoID], inRepo[b.RepoID]), cmp.Compare(a.ID, b.ID))
	}).ID, nil
}

// budget caps an attempt by the Agent's caps per Run and by what is left of its day.
func (d *Dispatcher) budget(q store.Queries, a *protocol.Assignment, agent *config.Agent) error {
	l, err := d.load(q)
	spent := l.spent[agent.Name]
	a.MaxTokens, a.MaxCostUSD = max(1, agent.Limits.DailyTokens-spent.Tokens), max(0.01, agent.Limits.DailyCost-spent.CostUSD)
	a.MaxTokens = min(a.MaxTokens, cmp.Or(agent.Limits.RunTokens, a.MaxTokens))
	a.MaxCostUSD = min(a.MaxCostUSD, cmp.Or(agent.Limits.RunCost, a.MaxCostUSD))
	return err
}

// Holding says, in Markdown, what keeps an Agent's next Run waiting, or gives "".
func (d *Dispatcher) Holding(ctx context.Context, agent string) (string, error) {
	l, err := d.load(d.Store.Read(ctx))
	return l.holds(agent, d.Embedded).reason, err
}

// explain has the comments of waiting Runs edited when a lasting new reason holds their Agent.
// told is the last reason of each Agent.
func (d *Dispatcher) explain(ctx context.Context, told map[string]hold) error {
	heads, err := d.Store.Read(ctx).QueueHeads()
	if len(heads) == 0 || err != nil {
		return err
	}
	l, err := d.load(d.Store.Read(ctx))
	if err != nil {
		return err
	}
	for _, head := range slices.CompactFunc(heads, func(a, b *task.Run) bool { return a.Agent == b.Agent }) {
		now, before := l.holds(head.Agent, d.Embedded), told[head.Agent]
		// Slots come and go all the time, and are not worth an edit each.
		if now.reason == "" || now == before || now.slot && (before.slot || before.reason == "") {
			continue
		}
		if err := d.Store.Write(ctx, func(tx *store.Tx) error { return tx.ReportReady(head.Agent) }); err != nil {
			return err
		}
		told[head.Agent] = now
	}
	return nil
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
