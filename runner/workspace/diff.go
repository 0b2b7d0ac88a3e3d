package workspace

import (
	"context"
	"io"
)

// Diff gives up to limit bytes of what the branch adds to its base, and whether that is all of it.
// It reads the worktree's git directory, so it must come before anything has run there.
func (w *Workspace) Diff(ctx context.Context, limit int) (diff string, whole bool) {
	if w.found == w.baseSHA {
		return "", true
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	cmd := w.Repo().Command(ctx, "diff", "--no-ext-diff", "--no-textconv", "--stat", "--patch", w.baseSHA+"..."+w.found)
	out, err := cmd.StdoutPipe()
	if err != nil || cmd.Start() != nil {
		return "", false
	}
	text, _ := io.ReadAll(io.LimitReader(out, int64(limit)+1))
	if len(text) > limit {
		stop()
	}
	whole = cmd.Wait() == nil && len(text) <= limit
	return string(text[:min(len(text), limit)]), whole
}
