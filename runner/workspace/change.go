package workspace

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"pilotfish/runner/git"
	"pilotfish/runner/protocol"
	"pilotfish/runner/sandbox"
)

const maxBundleMB = 100

// Change commits what the agent left and bundles its work. It returns nil when the files are as the agent found them.
// The worktree is hostile by now, so every command that reads it runs in box.
func (w *Workspace) Change(ctx context.Context, box sandbox.Sandbox) (*protocol.Change, error) {
	c := collector{Workspace: w, box: box, agentGit: filepath.Join(w.Worktree, ".git")}
	if err := borrow(w.clean, w.Objects+"\n"+filepath.Join(c.agentGit, "objects")+"\n"); err != nil {
		return nil, err
	}
	head, err := c.agentRef(ctx, "HEAD")
	if err != nil {
		return nil, err
	}
	tree, err := c.snapshot(ctx, head)
	if err != nil {
		return nil, err
	}
	if same, err := c.hasTree(ctx, w.found, tree); err != nil || same {
		return nil, err
	}
	if head, err = c.commit(ctx, head, tree); err != nil {
		return nil, err
	}
	return c.bundle(ctx, head)
}

// agentRef returns the commit that a ref of the worktree names, or "" if the agent left none.
func (c collector) agentRef(ctx context.Context, ref string) (string, error) {
	sha, err := c.git(ctx, "--git-dir="+c.agentGit, "rev-parse", "--verify", "--quiet", ref+"^{commit}")
	if refused(err) {
		return "", nil
	}
	return sha, err
}

// commit returns a commit of tree that descends from the one that the agent found. It keeps the agent's
// own commits if they do; after a reset, an amend or a switch of branch they are squashed.
func (c collector) commit(ctx context.Context, head, tree string) (string, error) {
	args := []string{"commit-tree", tree, "-p", c.found}
	if head != "" && c.isAncestor(ctx, c.found, head) {
		merging, err := c.agentRef(ctx, "MERGE_HEAD")
		if err != nil {
			return "", err
		}
		args = []string{"commit-tree", tree, "-p", head}
		if merging != "" {
			args = append(args, "-p", merging)
		} else if same, err := c.hasTree(ctx, head, tree); err != nil || same {
			return head, err
		}
	}
	out, err := c.run(ctx, "git", git.Args(args...), strings.TrimSpace(c.checkout.CommitMessage)+"\n")
	return strings.TrimSpace(string(out)), err
}

func (c collector) bundle(ctx context.Context, head string) (*protocol.Change, error) {
	if _, err := c.git(ctx, "update-ref", protocol.ChangeRef, head); err != nil {
		return nil, err
	}
	args := []string{"bundle", "create", "--quiet", "-", protocol.ChangeRef}
	for _, known := range slices.Compact([]string{c.StartSHA, c.baseSHA}) {
		// After a fast-forward to the base, leaving out its commits would leave no bundle.
		if !c.isAncestor(ctx, head, known) {
			args = append(args, "^"+known)
		}
	}
	bundle, err := c.run(ctx, "git", git.Args(args...), "")
	if errors.Is(err, errTooLarge) {
		return nil, fmt.Errorf("the Change is larger than the limit of %d MB: "+
			"list build output and downloads in .gitignore, or ask for a smaller change", maxBundleMB)
	}
	if err != nil {
		return nil, err
	}
	return &protocol.Change{HeadSHA: head, Bundle: bundle}, nil
}

func (c collector) hasTree(ctx context.Context, commit, tree string) (bool, error) {
	own, err := c.git(ctx, "rev-parse", "--verify", commit+"^{tree}")
	return own == tree, err
}

// isAncestor is false for a history that cannot be read, too.
func (c collector) isAncestor(ctx context.Context, ancestor, commit string) bool {
	_, err := c.git(ctx, "merge-base", "--is-ancestor", ancestor, commit)
	return err == nil
}
