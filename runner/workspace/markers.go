package workspace

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// markerPattern matches the first or last line of a conflict. The middle one is also a heading's underline.
const markerPattern = "^(<{7,}|>{7,}) "

// markerSearch has a diff keep only the files whose number of such lines differs.
var markerSearch = []string{"--no-textconv", "--pickaxe-regex", "-S" + markerPattern}

type marker struct{ file, line string }

// marked names the files to which a tree adds conflict markers. It goes by the files alone, since git forgets a conflict at
// `git add`, and by what GitHub has, since an earlier Run's unpushed work can have markers too.
func (c collector) marked(ctx context.Context, tree string) ([]string, error) {
	changed, err := c.suspects(ctx, tree)
	if err != nil || len(changed) == 0 {
		return nil, err
	}
	sizes, err := c.markerSizes(ctx, changed)
	if err != nil {
		return nil, err
	}
	now, err := c.markers(ctx, tree, sizes)
	if err != nil {
		return nil, err
	}
	var merged []string
	if isCommit := c.treeOf(ctx, tree) != tree; isCommit {
		if merged, err = c.merged(ctx, c.StartSHA, tree); err != nil {
			return nil, err
		}
	}
	known := map[marker]int{}
	for _, side := range slices.Compact(append([]string{c.StartSHA, c.since, c.baseSHA}, merged...)) {
		had, err := c.markers(ctx, side, sizes)
		if err != nil {
			return nil, err
		}
		for m, count := range had {
			known[m] = max(known[m], count)
		}
	}
	// A line that has left one file may have moved to another.
	moved, files := map[string]int{}, map[string]bool{}
	for m, count := range known {
		moved[m.line] += max(0, count-now[m])
	}
	added := map[string]int{}
	for m, count := range now {
		added[m.line] += max(0, count-known[m])
	}
	for m, count := range now {
		if count > known[m] && added[m.line] > moved[m.line] {
			files[m.file] = true
		}
	}
	return slices.Sorted(maps.Keys(files)), nil
}

// markerSizes gives the length that git's markers have in each file.
func (c collector) markerSizes(ctx context.Context, changed []difference) (map[string]int, error) {
	var names strings.Builder
	for _, d := range changed {
		names.WriteString(d.after.Path + "\x00")
	}
	out, err := c.gitWith(ctx, names.String(), "check-attr", "-z", "--stdin", "conflict-marker-size")
	sizes := map[string]int{}
	for fields := strings.Split(string(out), "\x00"); len(fields) >= 3; fields = fields[3:] {
		if sizes[fields[0]], _ = strconv.Atoi(fields[2]); sizes[fields[0]] <= 0 {
			sizes[fields[0]] = 7
		}
	}
	return sizes, err
}

// markers counts those of a tree, in the files that have a size.
func (c collector) markers(ctx context.Context, tree string, sizes map[string]int) (map[marker]int, error) {
	// Lock files are often declared binary for diffs, and merged as text all the same.
	args := []string{"--literal-pathspecs", "grep", "--text", "-zE", markerPattern, tree, "--"}
	if names := slices.Collect(maps.Keys(sizes)); len(strings.Join(names, " ")) <= namedBytes {
		args = append(args, names...)
	}
	out, err := c.git(ctx, args...)
	if refused(err) {
		// Grep fails when it finds nothing.
		err = nil
	}
	found := map[marker]int{}
	for out != "" {
		var m marker
		m.file, out, _ = strings.Cut(strings.TrimPrefix(out, tree+":"), "\x00")
		m.line, out, _ = strings.Cut(out, "\n")
		if m.line = strings.TrimSuffix(m.line, "\r"); strings.Index(m.line, " ") == sizes[m.file] {
			found[m]++
		}
	}
	return found, err
}

// suspects lists the files in which the number of lines that look like markers has changed.
func (c collector) suspects(ctx context.Context, tree string) ([]difference, error) {
	return c.differences(ctx, "diff-tree", append(slices.Clone(markerSearch), c.StartSHA, tree)...)
}

// unmark takes out of head's history the markers that one commit added and a later one resolved.
func (c collector) unmark(ctx context.Context, head string) (string, error) {
	touching, err := c.git(ctx, slices.Concat([]string{"log", "-m", "--no-patch", "--format=%H"}, markerSearch, c.unpushed(head), []string{"--"})...)
	if err != nil || touching == "" {
		return head, err
	}
	return c.rewrite(ctx, head, func(commit string) (func(difference) bool, error) {
		marked, err := c.marked(ctx, commit)
		return func(d difference) bool { return slices.Contains(marked, d.after.Path) }, err
	})
}
