package workspace

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"pilotfish/runner/lfs"
	"pilotfish/runner/protocol"
	"pilotfish/runner/sandbox"
)

const maxBundleMB = 100

// Change bundles the work as the last Commit or CatchUp left it, and commits first if there was neither.
// It returns nil when the work was neither changed nor rebased, or when the branch has all of it.
func (w *Workspace) Change(ctx context.Context, box sandbox.Sandbox) (*protocol.Change, error) {
	c, err := w.committed(ctx, box)
	if err != nil || !w.changed && !w.rebased || c.isAncestor(ctx, w.head, w.StartSHA) {
		return nil, err
	}
	if _, err := c.git(ctx, "update-ref", protocol.ChangeRef, w.head); err != nil {
		return nil, err
	}
	args := []string{"bundle", "create", "--quiet", "-", protocol.ChangeRef}
	cargo, err := c.gather(ctx, w.head)
	if err != nil {
		return nil, err
	}
	if len(cargo) > 0 {
		c.env = []string{"GIT_INDEX_FILE=" + filepath.Join(w.clean, "cargo.index")}
		if _, err := c.sandboxed(ctx).Load(cargo); err != nil {
			return nil, err
		}
		args = append(args, lfs.Ref)
	}
	for _, known := range slices.Compact([]string{c.StartSHA, c.baseSHA}) {
		// After a fast-forward to the base, leaving out its commits would leave no bundle.
		if !c.isAncestor(ctx, w.head, known) {
			args = append(args, "^"+known)
		}
	}
	bundle, err := c.gitWith(ctx, "", args...)
	if errors.Is(err, errTooLarge) {
		return nil, fmt.Errorf("the Change is larger than the limit of %d MB: "+
			"list build output and downloads in .gitignore, or ask for a smaller change", maxBundleMB)
	}
	if err != nil {
		return nil, err
	}
	return &protocol.Change{HeadSHA: w.head, Bundle: bundle}, nil
}

// committed returns a collector for work that has been committed at least once.
func (w *Workspace) committed(ctx context.Context, box sandbox.Sandbox) (c collector, err error) {
	if w.head == "" {
		_, err = w.Commit(ctx, box)
	}
	return w.collector(box), err
}
