package workspace

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"pilotfish/runner/lfs"
)

// listedSubjects bounds the subjects in the message of a squashed commit.
const listedSubjects = 100

// rewrite writes head's unpushed commits again, each without the edits that are unwanted in it. Such a file stays as
// the commit before had it. Commits up to the first that changes keep their SHA, and one that is left empty goes.
func (c collector) rewrite(ctx context.Context, head string, unwantedIn func(commit string) (func(difference) bool, error)) (string, error) {
	commits, err := c.log(ctx, c.unpushed(head)...)
	if err != nil {
		return "", err
	}
	written := map[string]string{}
	now := func(commit string) string {
		if sha, ok := written[commit]; ok {
			return sha
		}
		return commit
	}
	for _, commit := range commits {
		unwanted, err := unwantedIn(commit.sha)
		if err != nil {
			return "", err
		}
		var parents []string
		for _, parent := range commit.parents {
			parents = append(parents, now(parent))
		}
		tree, err := c.treeWithout(ctx, commit.sha, parents, unwanted)
		switch {
		case err != nil:
		case c.hasTree(ctx, commit.sha, tree) && slices.Equal(parents, commit.parents):
		case len(parents) == 1 && c.hasTree(ctx, parents[0], tree):
			written[commit.sha] = parents[0]
		default:
			written[commit.sha], err = c.commitTree(ctx, tree, commit.message, parents...)
		}
		if err != nil {
			return "", err
		}
	}
	return now(head), nil
}

// emptyTree is known to every repository, and stands in for the parent of a root commit.
const emptyTree = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"

func (c collector) treeWithout(ctx context.Context, commit string, parents []string, unwanted func(difference) bool) (string, error) {
	before := emptyTree
	if len(parents) > 0 {
		before = parents[0]
	}
	changed, err := c.differences(ctx, "diff-tree", before, commit)
	var undone []lfs.File
	for _, d := range changed {
		if unwanted(d) {
			undone = append(undone, d.before)
		}
	}
	if err != nil || len(undone) == 0 {
		return c.treeOf(ctx, commit), err
	}
	c.env = []string{"GIT_INDEX_FILE=" + filepath.Join(c.clean, "rewrite.index")}
	if _, err := c.git(ctx, "read-tree", commit); err != nil {
		return "", err
	}
	if err := c.sandboxed(ctx).Stage(undone); err != nil {
		return "", err
	}
	return c.git(ctx, "write-tree")
}

// squash makes one commit of all that head adds to root. What it merged of GitHub's branches stays merged.
func (c collector) squash(ctx context.Context, root, head string) (string, error) {
	subjects, err := c.git(ctx, slices.Concat([]string{"log", "--reverse", "--format=- %<(100,trunc)%s", "^" + root}, c.unpushed(head), []string{"--"})...)
	if err != nil {
		return "", err
	}
	message, lines := c.checkout.CommitMessage+"\n", strings.Split(subjects, "\n")
	for _, line := range lines[:min(len(lines), listedSubjects)] {
		message += "\n" + strings.TrimSpace(line)
	}
	merged, err := c.merged(ctx, root, head)
	if err != nil {
		return "", err
	}
	return c.commitTree(ctx, c.treeOf(ctx, head), message, append([]string{root}, merged...)...)
}
