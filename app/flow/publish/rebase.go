package publish

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"pilotfish/app/flow/lifecycle"
	"pilotfish/app/markdown"
	"pilotfish/app/task"
	"pilotfish/templates"
)

// maxRebases bounds the chase after a branch that keeps moving.
const maxRebases = 3

var errBehind = errors.New("the branch has moved")

// upToDate returns errBehind if pushing the Change would need force, or would bring back commits that were pushed away.
func (w *work) upToDate(ctx context.Context, d *scratch) error {
	target, head := w.change.Target, w.change.HeadSHA
	if pushed, err := d.contains(ctx, d.start, head); pushed || err != nil {
		return err
	}
	if target.OntoBase && len(w.change.Conflicts) > 0 {
		return errBehind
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

// rebase has a runner move the Change onto the tip of its branch or base, since only a sandbox may check files out.
func (w *work) rebase(ctx context.Context) error {
	branch := strings.TrimPrefix(w.change.Target.StartRef, "refs/heads/")
	why := templates.Say("rebasing", branch)
	if w.change.Target.OntoBase {
		branch = w.change.Target.Base
		why = templates.Say("rebasing_workflow", branch)
	}
	// A rebase runs the repository's setup and checks, which nobody agreed to for a live check.
	if w.run.Trigger == task.ByLiveCheck {
		return unfit{templates.Refuse("live_no_rebase", branch)}
	}
	if len(w.change.Conflicts) > 0 {
		var files []string
		for _, file := range w.change.Conflicts {
			files = append(files, markdown.Code(task.Shorten(w.Config().Mask(file), 160)))
		}
		return templates.Refuse("conflict", branch, templates.Markdown(strings.Join(files, ", ")))
	}
	return w.update(ctx, func(e *lifecycle.Edit, change *task.Change) error {
		if change.State != task.Publishing {
			return nil
		}
		// A retry by a person is a Change that has been stuck, and starts the count again.
		retried := slices.ContainsFunc(e.Items, func(i *task.Item) bool { return i.RunID == w.run.ID })
		other := func(r *task.Run) bool { return r.Trigger != task.ByRebase }
		if n := len(e.Runs); !retried && n > maxRebases && !slices.ContainsFunc(e.Runs[n-maxRebases:], other) {
			return templates.Refuse("rebase_endless", branch)
		}
		change.State, change.Problem, change.Target.OntoBase = task.Kept, why, w.change.Target.OntoBase
		return w.Intake.Continue(e, w.run, &task.Run{
			Agent: w.run.Agent, Trigger: task.ByRebase, Request: w.run.Request, Answer: w.run.Answer, Hops: w.run.Hops, Target: task.Target{BuiltOn: change.ID},
		})
	})
}
