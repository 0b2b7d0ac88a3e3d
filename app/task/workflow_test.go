package task_test

import (
	"testing"
	"time"

	"pgregory.net/rapid"

	"pilotfish/app/task"
)

func TestWhatDecidesAStep(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := &task.Workflow{Steps: []task.Step{{Name: "code", Agent: "coder"}}, RunID: 2}
		run := &task.Run{ID: 2, Agent: "coder", State: rapid.SampledFrom([]task.State{task.Completed, task.Failed, task.Canceled}).Draw(t, "state"), CreatedAt: time.Unix(100, 0)}
		run.Checks = []task.Check{{ExitCode: rapid.IntRange(0, 1).Draw(t, "exit code")}}
		change := &task.Change{RunID: 2, State: rapid.SampledFrom([]task.ChangeState{task.Published, task.Published, task.Held, task.Stuck, task.Kept, task.Discarded}).Draw(t, "change")}
		item := &task.Item{
			RunID: 2, Kind: rapid.SampledFrom([]task.ItemKind{task.ReviewChange, task.ReviewAnswer, task.Question}).Draw(t, "kind"),
			Verdict: rapid.SampledFrom([]task.Verdict{"", task.Approve, task.Replaced}).Draw(t, "verdict"),
		}
		got := w.Outcome([]*task.Run{run}, []*task.Change{change}, []*task.Item{item})

		landed := run.State == task.Completed && change.State == task.Published && (item.Kind != task.Question || !item.Open())
		if want := landed && item.Verdict == task.Approve; (got == task.StepApproved) != want {
			t.Fatalf("outcome %d, but approved is %v", got, want)
		}
		if want := landed && item.Verdict != task.Approve && run.FailedChecks() == 0; (got == task.StepSucceeded) != want {
			t.Fatalf("outcome %d, but succeeded is %v", got, want)
		}
		if (got == task.StepStopped) != (run.State == task.Canceled) {
			t.Fatalf("outcome %d of a Run that is %s", got, run.State)
		}
		// Neither what came before the step nor a chat beside it has a say.
		crowded := w.Outcome(
			[]*task.Run{{ID: 1, Agent: "coder", State: task.Failed}, run, {ID: 3, Agent: "coder", ChatID: 1, State: task.Completed}},
			[]*task.Change{change, {RunID: 1, State: task.Held}},
			[]*task.Item{{RunID: 1, Kind: task.ReviewChange, Verdict: task.Approve, DecidedAt: time.Unix(99, 0)}, {RunID: 1, Kind: task.Failure}, item},
		)
		if crowded != got {
			t.Fatalf("outcome %d alone, and %d among other work", got, crowded)
		}
	})
}
