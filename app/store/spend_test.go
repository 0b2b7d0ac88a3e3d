package store

import (
	"testing"

	"pilotfish/agents/trace"
	"pilotfish/app/task"
	"pilotfish/app/test/testenv"
)

func TestChargeBooksTheNewestTotals(t *testing.T) {
	t.Parallel()
	testenv.Databases(t, func(t *testing.T, url string) {
		s := open(t, options(t, url))
		run := &task.Run{Agent: "coder"}
		overnight := &task.Run{Agent: "coder", Usage: trace.Usage{InputTokens: 900, CostUSD: 9}}
		for _, step := range []struct {
			what   string
			run    *task.Run
			total  trace.Usage
			tokens int64
			cost   float64
		}{
			{"an estimate", run, trace.Usage{InputTokens: 200, CostUSD: 2.5}, 200, 2.5},
			{"older totals", run, trace.Usage{InputTokens: 100, CostUSD: 1}, 200, 2.5},
			{"the CLI's lower figure", run, trace.Usage{InputTokens: 200, CostUSD: 0.75}, 200, 0.75},
			{"a lower figure for yesterday's estimate", overnight, trace.Usage{InputTokens: 900, CostUSD: 4}, 200, 0},
		} {
			if err := s.Write(t.Context(), func(tx *Tx) error { return tx.Charge(step.run, step.total, Now()) }); err != nil {
				t.Fatal(err)
			}
			spends, err := s.Read(t.Context()).Spends("")
			if err != nil || len(spends) != 1 || spends[0].Tokens != step.tokens || spends[0].CostUSD != step.cost {
				t.Fatalf("after %s: %+v, %v", step.what, spends[0], err)
			}
		}
	})
}
