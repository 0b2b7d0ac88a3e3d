package publish

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"pilotfish/app/flow/intake"
	"pilotfish/app/markdown"
	"pilotfish/app/store"
	"pilotfish/app/task"
	"pilotfish/templates"
)

// maxRebases bounds the chase after a branch that keeps moving.
const maxRebases = 3

var errBehind = errors.New("the branch has moved")

// upToDate returns errBehind if pushing the Change would need force, or would bring back commits that were pushed away.
func (w *work) upToDate(ctx context.Context, d *desk) error {
	target, head := w.change.Target, w.change.HeadSHA
	if pushed, err := d.contains(ctx, d.start, head); pushed || err != nil {
		return err
	}
	current, err := d.contains(ctx, d.start, cmp.Or(target.Since, target.StartSHA))
	if current && target.Pull != 0 {
		current, err = d.contains(ctx, head, d.start)
	}
	if err == nil && !current {
		return errBehind
	}
	return err
}

// rebase has a runner move the Change onto the branch's tip, since only a sandbox may check files out.
func (w *work) rebase(ctx context.Context) error {
	branch := strings.TrimPrefix(w.change.Target.StartRef, "refs/heads/")
	if len(w.change.Conflicts) > 0 {
		var files []string
		for _, file := range w.change.Conflicts {
			files = append(files, markdown.Code(task.Shorten(w.Mask(file), 160)))
		}
		return templates.Refuse("conflict", branch, templates.Markdown(strings.Join(files, ", ")))
	}
	return w.update(ctx, func(tx *store.Tx, t *task.Task, change *task.Change) error {
		runs, err := tx.Runs(t.ID)
		if err != nil || change.State != task.Publishing {
			return err
		}
		// A retry by a person is a Change that has been stuck, and starts the count again.
		if item, err := tx.ItemOf(w.run.ID); err != nil {
			return err
		} else if item == nil && len(runs) > maxRebases && allRebases(runs[len(runs)-maxRebases:]) {
			return templates.Refuse("rebase_endless", branch)
		}
		change.Problem = templates.Say("rebasing", branch)
		if err := tx.MoveChange(change, task.Kept); err != nil {
			return err
		}
		next := &task.Run{Agent: w.run.Agent, Trigger: task.ByRebase, Request: w.run.Request, Answer: w.run.Answer, Hops: w.run.Hops}
		return intake.Intake{Parts: w.Parts}.Continue(tx, t, w.run, next)
	})
}

func allRebases(runs []*task.Run) bool {
	for _, run := range runs {
		if run.Trigger != task.ByRebase {
			return false
		}
	}
	return true
}
