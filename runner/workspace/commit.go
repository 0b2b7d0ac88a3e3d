package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"pilotfish/runner/sandbox"
)

// ErrUnfinished refuses a worktree in the middle of a merge or a rebase. The worktree is left as it is,
// and Change has what the agent had committed before.
var ErrUnfinished = errors.New("the agent left a merge or a rebase unfinished")

// Commit commits what is left in the worktree, and reports whether the work differs from what the attempt found.
// It may be called again after more work. The worktree is hostile by now, so every command that reads it runs in box.
func (w *Workspace) Commit(ctx context.Context, box sandbox.Sandbox) (changed bool, err error) {
	return w.collector(box).collect(ctx, true)
}

// Conclude is Commit when the agent will not go on, so that a fresh worktree's own branch and index need not follow.
func (w *Workspace) Conclude(ctx context.Context, box sandbox.Sandbox) (changed bool, err error) {
	return w.collector(box).collect(ctx, w.lent != nil)
}

func (c collector) collect(ctx context.Context, show bool) (changed bool, err error) {
	w := c.Workspace
	if err := borrow(w.clean, w.Objects, c.agentGit+"/objects"); err != nil {
		return false, err
	}
	left, err := c.inspect(ctx)
	if err != nil {
		return false, err
	}
	if err := c.finished(ctx, left); errors.Is(err, ErrUnfinished) {
		err = errors.Join(err, c.salvage(ctx))
		return w.changed, err
	} else if err != nil {
		return false, err
	}
	head, err := c.commit(ctx, left)
	if err != nil {
		return false, err
	}
	if err := c.accept(ctx, head); err != nil {
		return false, err
	}
	c.noteEdits(ctx)
	if show && (w.head != left.head || left.merging != "" || left.rebasing) {
		err = c.show(ctx)
	}
	return w.changed, err
}

// remains is how the agent left its worktree.
type remains struct {
	// head and merging are HEAD and MERGE_HEAD, or empty.
	head, merging, tree string
	// rebasing is set during a rebase, and pending while it has commits left to apply.
	rebasing, pending bool
	// unmerged means that the index has a conflict, which a cherry-pick, a squash or a stash can leave too.
	unmerged bool
}

func (c collector) inspect(ctx context.Context) (left remains, err error) {
	var looking sync.WaitGroup
	var conflicts string
	looking.Go(func() { conflicts, _ = c.agent().git(ctx, "ls-files", "--unmerged") })
	left.head, err = c.agentRef(ctx, "HEAD")
	looking.Wait()
	if left.unmerged = conflicts != ""; err != nil {
		return left, err
	}
	root, err := os.OpenRoot(filepath.Dir(c.agentGit))
	if err != nil {
		return left, err
	}
	defer root.Close()
	if _, err := root.Lstat(filepath.Base(c.agentGit) + "/MERGE_HEAD"); !errors.Is(err, os.ErrNotExist) {
		if left.merging, err = c.agentRef(ctx, "MERGE_HEAD"); err != nil {
			return left, err
		}
	}
	if todo, err := root.Stat(filepath.Base(c.agentGit) + "/rebase-merge/git-rebase-todo"); err == nil {
		left.rebasing, left.pending = true, todo.Size() > 0
	} else if _, err := root.Stat(filepath.Base(c.agentGit) + "/rebase-apply"); err == nil {
		left.rebasing, left.pending = true, true
	}
	left.tree, err = c.snapshot(ctx, left.head)
	return left, err
}

// agentRef returns the commit that a ref of the worktree names, or "" if the agent left none.
func (c collector) agentRef(ctx context.Context, ref string) (string, error) {
	sha, err := c.agent().git(ctx, "rev-parse", "--verify", "--quiet", ref+"^{commit}")
	if refused(err) {
		return "", nil
	}
	return sha, err
}

// finished is ErrUnfinished if committing the files would record conflict markers, or drop commits that a rebase has yet to apply.
func (c collector) finished(ctx context.Context, left remains) error {
	if left.head == "" || left.merging == "" && !left.rebasing && !left.unmerged {
		return nil
	}
	files, err := c.marked(ctx, left.tree)
	for _, side := range []string{left.head, left.merging} {
		if err == nil && side != "" && len(files) > 0 {
			var always []string
			always, err = c.marked(ctx, side)
			files = slices.DeleteFunc(files, func(name string) bool { return slices.Contains(always, name) })
		}
	}
	switch {
	case err != nil:
		return err
	case len(files) > 0:
		return fmt.Errorf("%w, with conflict markers in %s: they must be resolved first", ErrUnfinished, strings.Join(few(files), ", "))
	case left.pending:
		return fmt.Errorf("%w: it must be ended with `git rebase --continue` or `git rebase --abort`", ErrUnfinished)
	}
	return nil
}

// marked names the files of a tree that have a conflict marker.
func (c collector) marked(ctx context.Context, tree string) ([]string, error) {
	out, err := c.git(ctx, "grep", "-lzIE", "^(<{7}|>{7}) ", tree)
	if refused(err) {
		return nil, nil
	}
	return split(strings.ReplaceAll(out, tree+":", "")), err
}

// salvage takes the branch, which a merge or a rebase moves only when it ends.
func (c collector) salvage(ctx context.Context) error {
	head, err := c.agentRef(ctx, "refs/heads/"+c.checkout.Branch)
	if err != nil {
		return err
	}
	if head == "" || !c.continues(ctx, head) {
		head = c.found
	}
	return c.accept(ctx, head)
}

// continues reports whether the agent's commits can stand: they build on what it found, or were moved to the branch's new tip.
func (c collector) continues(ctx context.Context, head string) bool {
	return head == c.found || c.isAncestor(ctx, c.found, head) || c.behind && c.isAncestor(ctx, c.StartSHA, head)
}

// commit returns a commit of the agent's files. It keeps the agent's own commits if they can stand;
// after a reset, an amend or a switch of branch they are squashed.
func (c collector) commit(ctx context.Context, left remains) (string, error) {
	parents := []string{left.head}
	switch {
	case left.head == "":
		parents = []string{c.found}
	case !c.continues(ctx, left.head):
		// After a rebase onto the base, its commits must not pass for the agent's work.
		parents = append([]string{c.found}, c.gained(ctx, c.found, left.head, c.baseSHA)...)
	case left.merging != "":
	case c.hasTree(ctx, left.head, left.tree):
		return left.head, nil
	case left.head == c.leftovers:
		// A second round of leftovers joins the first, whose message it would repeat.
		parents = []string{left.head + "^"}
	}
	if left.merging != "" {
		parents = append(parents, left.merging)
	}
	head, err := c.commitTree(ctx, left.tree, c.checkout.CommitMessage, parents...)
	if len(parents) == 1 {
		c.leftovers = head
	}
	return head, err
}

// accept makes head the work, unless it changes no file and merges nothing.
func (c collector) accept(ctx context.Context, head string) error {
	if head == c.found || c.hasTree(ctx, head, c.treeOf(ctx, c.found)) && len(c.gained(ctx, c.found, head, c.baseSHA, c.StartSHA)) == 0 {
		c.head, c.changed = c.found, c.changedEarlier
		return ctx.Err()
	}
	if c.lent != nil {
		if err := c.admit(ctx, head); err != nil {
			return err
		}
	}
	// The agent may go on, and take the objects in its git directory with it.
	revisions := fmt.Sprintf("%s\n^%s\n^%s\n^%s\n", head, c.found, c.StartSHA, c.baseSHA)
	if _, err := c.gitWith(ctx, revisions, "pack-objects", "--quiet", "--revs", "--window=0", c.clean+"/objects/pack/pack"); err != nil {
		return err
	}
	if _, err := c.gather(ctx, head); err != nil {
		return err
	}
	c.head, c.changed = head, true
	return nil
}

// show puts the worktree's branch and index at the committed work, for the checks and for the agent's next round.
func (c collector) show(ctx context.Context) error {
	agent := c.agent(c.Worktree)
	_, _ = agent.git(ctx, "rebase", "--quit")
	steps := slices.Concat(c.filterSettings(), c.refs(), [][]string{{"reset", "--quiet", c.head, "--"}})
	err := agent.steps(ctx, steps...)
	if refused(err) {
		// The agent has broken its git directory. A new one has nothing of the agent's in it, so it is made outside the sandbox.
		if err = Remove(c.agentGit); err == nil {
			err = c.furnish(ctx)
		}
		if err == nil {
			err = agent.steps(ctx, steps...)
		}
	}
	for _, command := range pin(c.modules) {
		// Git refuses a submodule that the agent has removed.
		_, _ = agent.git(ctx, command...)
	}
	return err
}
