package workspace

import (
	"context"
	"slices"
	"strings"

	"pilotfish/runner/git"
)

// namedFiles bounds a list of files that a person reads.
const namedFiles = 20

func few(names []string) []string { return names[:min(len(names), namedFiles)] }

// split takes apart what git prints under -z.
func split(listing string) []string {
	return strings.FieldsFunc(listing, func(r rune) bool { return r == 0 })
}

func (c collector) commitTree(ctx context.Context, tree, message string, parents ...string) (string, error) {
	args := []string{"commit-tree", tree}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	out, err := c.run(ctx, "git", git.Args(args...), strings.TrimSpace(message)+"\n")
	return strings.TrimSpace(string(out)), err
}

// hasTree is false for a commit that cannot be read, too.
func (c collector) hasTree(ctx context.Context, commit, tree string) bool {
	out, err := c.git(ctx, "rev-parse", commit+"^{tree}", tree)
	own, other, _ := strings.Cut(out, "\n")
	return err == nil && own == other
}

// isAncestor is false for a history that cannot be read, too.
func (c collector) isAncestor(ctx context.Context, ancestor, commit string) bool {
	_, err := c.git(ctx, "merge-base", "--is-ancestor", ancestor, commit)
	return err == nil
}

// gained returns, for each of the branches, its newest commit that head has and old lacks.
func (c collector) gained(ctx context.Context, old, head string, branches ...string) (commits []string) {
	for _, branch := range slices.Compact(slices.Clone(branches)) {
		if shared, err := c.git(ctx, "merge-base", branch, head); err == nil && !c.isAncestor(ctx, shared, old) {
			commits = append(commits, shared)
		}
	}
	return commits
}
