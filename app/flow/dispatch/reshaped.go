package dispatch

import (
	"strings"

	"pilotfish/app/task"
	"pilotfish/runner/protocol"
	"pilotfish/templates"
)

// noteReshapes words what the runner did to the agent's commits.
func noteReshapes(s *task.Snapshot, run *task.Run, result protocol.Result) {
	target := &run.Target
	if result.Change == nil && s.Leftover(run) == nil {
		// What was done to earlier work is no news of this Run.
		target.Reshaped = nil
	}
	start := strings.TrimPrefix(target.StartRef, "refs/heads/")
	notes := map[protocol.Reshape]string{
		protocol.RewriteMerged:   templates.Say("rewrite_merged", target.Base),
		protocol.RewriteAppended: templates.Say("rewrite_appended"),
		protocol.RewriteDropped:  templates.Say("rewrite_dropped"),
		protocol.StartRebased:    templates.Say("start_rebased", start),
		protocol.StartMerged:     templates.Say("branch_merged", start),
		protocol.BaseMerged:      templates.Say("branch_merged", target.Base),
	}
	for _, reshape := range result.Reshapes {
		if note, known := notes[reshape]; known && !target.ReadOnly {
			target.NoteReshape(note)
		}
	}
}
