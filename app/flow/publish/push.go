package publish

import (
	"context"
	"errors"
	"strings"

	"pilotfish/app/task"
	"pilotfish/runner/git"
	"pilotfish/runner/mirror"
	"pilotfish/templates"
)

// push moves the Task's branch to the Change's head, and never with force.
func (w *work) push(ctx context.Context, d *scratch, hasPull bool) error {
	token, err := w.repo.PushToken(ctx)
	if err != nil {
		return err
	}
	if err := w.upload(ctx, d, token); err != nil {
		return err
	}
	target := w.change.Target
	ref := "refs/heads/" + target.Branch
	out, err := d.WithToken(target.CloneURL, token).Run(ctx, "push", "--porcelain", "--", target.CloneURL, w.change.HeadSHA+":"+ref)
	failed, ok := errors.AsType[*git.Error](err)
	if !ok {
		return err
	}
	// An earlier try may have got through unheard, and somebody may have built on it since.
	if fetched, err := w.fetch(ctx, ref); err == nil {
		if pushed, err := d.contains(ctx, fetched.SHA[ref], w.change.HeadSHA); pushed || err != nil {
			return err
		}
	} else if !errors.Is(err, mirror.ErrNoRef) {
		return err
	}
	switch {
	case strings.Contains(out, "[rejected]") || strings.Contains(failed.Stderr, "cannot lock ref") && strings.Contains(failed.Stderr, "but expected"):
		if hasPull {
			return errBehind
		}
		return templates.Refuse("branch_moved", target.Branch)
	case strings.Contains(out, "[remote rejected]") || strings.Contains(failed.Stderr, "error: 403"):
		words := remoteWords(out, failed.Stderr)
		if strings.Contains(words, "create or update workflow") {
			return templates.Refuse("push_workflow", words)
		}
		return templates.Refuse("push_refused", words)
	}
	return err
}

// remoteWords picks what GitHub said out of git's output.
func remoteWords(stdout, stderr string) string {
	var words []string
	for line := range strings.Lines(stderr) {
		if said, ok := strings.CutPrefix(line, "remote:"); ok {
			words = append(words, strings.Fields(said)...)
		}
	}
	if _, reason, ok := strings.Cut(stdout, "[remote rejected]"); ok {
		reason, _, _ = strings.Cut(reason, "\n")
		words = append(words, strings.Fields(reason)...)
	}
	return task.Shorten(strings.Join(words, " "), 1000)
}
