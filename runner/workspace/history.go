package workspace

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// namedFiles bounds a list of files that a person reads.
const namedFiles = 20

var fullSHA = regexp.MustCompile(`^[0-9a-f]{40}$`)

func few(names []string) []string { return names[:min(len(names), namedFiles)] }

// listFiles words files for a person, each with a prefix.
func listFiles(prefix string, names []string) string {
	text := prefix + strings.Join(few(names), ", "+prefix)
	if more := len(names) - namedFiles; more > 0 {
		text += fmt.Sprintf(" and %d more", more)
	}
	return text
}

// split takes apart what git prints under -z.
func split(listing string) []string {
	return strings.FieldsFunc(listing, func(r rune) bool { return r == 0 })
}

func (c collector) commitTree(ctx context.Context, tree, message string, parents ...string) (string, error) {
	args := []string{"commit-tree", tree}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	out, err := c.gitWith(ctx, strings.TrimSpace(message)+"\n", args...)
	if err != nil {
		return "", err
	}
	commit := strings.TrimSpace(string(out))
	if fullSHA.MatchString(tree) {
		c.trees[commit] = tree
	}
	for _, parent := range parents {
		if fullSHA.MatchString(parent) {
			c.descents[descent{parent, commit}] = true
		}
	}
	return commit, nil
}

// treeOf is "" for a commit that cannot be read.
func (c collector) treeOf(ctx context.Context, commit string) string {
	if c.trees[commit] == "" {
		c.trees[commit], _ = c.git(ctx, "rev-parse", commit+"^{tree}")
	}
	return c.trees[commit]
}

// hasTree is false for a commit that cannot be read, too.
func (c collector) hasTree(ctx context.Context, commit, tree string) bool {
	return tree != "" && c.treeOf(ctx, commit) == tree
}

// descent is two different commits, of which the second has the first in its history.
type descent struct{ ancestor, commit string }

// isAncestor is false for a history that cannot be read, too.
func (c collector) isAncestor(ctx context.Context, ancestor, commit string) bool {
	switch {
	case ancestor == commit || c.descents[descent{ancestor, commit}]:
		return true
	case c.descents[descent{commit, ancestor}]:
		return false
	}
	_, err := c.git(ctx, "merge-base", "--is-ancestor", ancestor, commit)
	c.descents[descent{ancestor, commit}] = err == nil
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
