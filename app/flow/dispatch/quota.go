package dispatch

import (
	"time"

	"pilotfish/app/flow/lifecycle"
	"pilotfish/app/store/jobs"
	"pilotfish/app/task"
	"pilotfish/templates"
)

const (
	maxLimitWaits = 10
	// longestLimitWait covers a subscription's weekly limit.
	longestLimitWait = 8 * 24 * time.Hour
)

// awaitProvider has a Run start again when the model provider's limit is over.
func awaitProvider(e *lifecycle.Edit, run *task.Run, wait time.Duration, failure string) error {
	// The floor doubles, for a provider that keeps naming a wait that is too short.
	until := e.Now.Add(max(wait, jobs.Backoff(time.Second, 2, longestLimitWait, run.LimitWaits)))
	// Rounding up never promises a start that is earlier than the real one.
	shown := until.Add(time.Minute - 1).Format("15:04 UTC on 2 January 2006")
	var why string
	switch {
	case wait > longestLimitWait:
		why = templates.Say("limit_too_long", shown)
	case run.LimitWaits >= maxLimitWaits:
		why = templates.Say("limit_too_often", run.LimitWaits)
	default:
		run.LimitWaits++
		return requeue(e, run, templates.Say("waiting_limit", shown), until)
	}
	return e.End(run, task.Failed, task.Shorten(failure, 3000)+"\n"+templates.Plain(why))
}
