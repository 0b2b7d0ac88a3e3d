package store

import (
	"time"

	"pilotfish/agents/trace"
	"pilotfish/app/ops/metrics"
	"pilotfish/app/task"
)

// Spend is what one Agent used on one UTC day.
type Spend struct {
	Agent   string
	Day     string
	Tokens  int64
	CostUSD float64
}

// Day names the UTC day of a time.
func Day(t time.Time) string { return t.UTC().Format(time.DateOnly) }

// Spends lists what each Agent used, from a day on.
func (q Queries) Spends(since string) ([]*Spend, error) {
	return all[Spend](q.db.Where("day >= ?", since).Order("day, agent"))
}

// Charge raises a Run's usage to the attempt's totals so far, and books the difference on today.
// The caller saves the Run.
func (tx *Tx) Charge(r *task.Run, total trace.Usage) error {
	tokens := total.InputTokens + total.OutputTokens - r.Usage.InputTokens - r.Usage.OutputTokens
	cost := max(0, total.CostUSD-r.Usage.CostUSD)
	if tokens < 0 {
		tokens, total.InputTokens, total.CachedTokens, total.OutputTokens = 0, r.Usage.InputTokens, r.Usage.CachedTokens, r.Usage.OutputTokens
	}
	total.CostUSD, total.Turns = max(total.CostUSD, r.Usage.CostUSD), max(total.Turns, r.Usage.Turns)
	r.Usage = total
	if tokens == 0 && cost == 0 {
		return nil
	}
	tx.Count(func(c *metrics.Counters) { c.Spent(tokens, cost) })
	return tx.db.Exec(`INSERT INTO spends (agent, day, tokens, cost_usd) VALUES (?, ?, ?, ?) ON CONFLICT (day, agent)
		DO UPDATE SET tokens = spends.tokens + excluded.tokens, cost_usd = spends.cost_usd + excluded.cost_usd`,
		r.Agent, Day(Now()), tokens, cost).Error
}
