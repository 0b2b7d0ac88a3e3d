package publish

import (
	"context"
	"errors"
	"slices"
	"strings"

	"pilotfish/runner/git"
	"pilotfish/runner/mirror"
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
	remedy, refusal := diagnose(w.Config().Mask(out), w.Config().Mask(failed.Stderr))
	switch remedy {
	case tryAgain:
		return passing{refusal}
	case mend:
		return mendable{refusal}
	case ontoBranch:
		if hasPull {
			return errBehind
		}
	case ontoBase:
		if behind, err := d.behindOnWorkflows(ctx, w.change.HeadSHA); err != nil {
			return err
		} else if behind {
			w.change.Target.OntoBase = true
			return errBehind
		}
	case tell:
	}
	return refusal
}

// passing is a Refusal that is told only if it lasts.
type passing struct{ error }

func (p passing) Unwrap() error { return p.error }

// mendable is a Refusal of something in the commits, which a follow-up can take out.
type mendable struct{ error }

func (m mendable) Unwrap() error { return m.error }

// behindOnWorkflows reports whether only the base has changed workflow files. To GitHub, pushing their older versions is an edit.
func (d *scratch) behindOnWorkflows(ctx context.Context, head string) (bool, error) {
	workflows := []string{"--", ".github/workflows"}
	ours, err := d.Run(ctx, slices.Concat([]string{"log", "--full-history", "-c", "--format=", "--name-only"}, d.unpushed(head), workflows)...)
	if err != nil || strings.TrimSpace(ours) != "" {
		return false, err
	}
	theirs, err := d.Run(ctx, slices.Concat([]string{"diff", "--name-only", head + "..." + d.base}, workflows)...)
	return theirs != "", err
}
