package dispatch

import (
	"context"
	"fmt"

	"pilotfish/app/config"
	"pilotfish/app/flow/lifecycle"
	"pilotfish/app/task"
	"pilotfish/runner/protocol"
)

// liveScript follows no link that the repository has under the file's name, and gets past its .gitignore.
// The Run's number makes it a change even where an earlier check was merged.
const liveScript = `rm -f %[1]s && echo 'Pilotfish live check, Run %[2]d' >%[1]s && git add --force %[1]s`

// prepareLiveCheck gives the runner a checkout and a script: no key, variable, host, tool, setup or check.
func (d *Dispatcher) prepareLiveCheck(ctx context.Context, life *task.Snapshot, run *task.Run, agent config.Agent) (*protocol.Assignment, error) {
	a := &protocol.Assignment{
		Lease: protocol.Lease{RunID: run.ID, Attempt: run.Attempt}, LeaseFor: d.LeaseFor, Timeout: agent.Timeout,
		SkipAgent: true, Script: fmt.Sprintf(liveScript, task.LiveFile, run.ID),
	}
	// Nobody else is asked to review it, and no button merges it.
	agent.ReadRepositories, agent.Reviewers, agent.SecondPerson, agent.Allow.Merge = nil, nil, false, false
	if err := d.checkOut(ctx, a, &agent, life, run, false); err != nil {
		return nil, err
	}
	if err := stillWanted(a, d.Config(), &agent, life.Task, run); err != nil {
		return nil, err
	}
	return a, d.update(ctx, a.Lease, func(e *lifecycle.Edit, stored *task.Run) error {
		stored.LeaseUntil = e.Now.Add(d.LeaseFor)
		e.Started(stored, run.Target)
		return nil
	})
}
