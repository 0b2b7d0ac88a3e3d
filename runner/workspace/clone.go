package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"pilotfish/runner/git"
	"pilotfish/runner/lfs"
)

// clone is a person's repository, or one of its submodules. Its own settings can start programs,
// so git is only asked to look things up there. Whatever reads its files goes through the view.
type clone struct {
	dir, gitDir, head string
	settings          []setting
	// objects are its objects folder, and those that it borrows from.
	objects []string
	// view is a git directory of the runner's, with the clone's HEAD, index and ignore rules.
	view string
}

// setting is one line of a git config, and the file that has it.
type setting struct{ file, key, value string }

// formatKeys say how a clone's files differ from their blobs.
var formatKeys = []string{"core.autocrlf", "core.eol", "core.filemode", "core.symlinks", "core.ignorecase", "core.precomposeunicode"}

// operations are what git keeps of a command that has yet to be ended.
var operations = [][2]string{
	{"MERGE_HEAD", "a merge"}, {"rebase-merge", "a rebase"}, {"rebase-apply", "a rebase"},
	{"CHERRY_PICK_HEAD", "a cherry-pick"}, {"REVERT_HEAD", "a revert"}, {"sequencer", "a cherry-pick or a revert"}, {"BISECT_LOG", "a bisection"},
}

func readClone(ctx context.Context, dir string) (*clone, error) {
	repo, c := git.Repo{Dir: dir}, &clone{dir: dir}
	out, err := repo.Run(ctx, "rev-parse", "--absolute-git-dir", "--verify", "HEAD")
	if err != nil {
		return nil, fmt.Errorf("git finds no commit checked out in %s: %w", dir, err)
	}
	c.gitDir, c.head, _ = strings.Cut(out, "\n")
	if out, err = repo.Run(ctx, "config", "--local", "--includes", "--show-origin", "-z", "--list"); err != nil {
		return nil, err
	}
	for fields := split(out); len(fields) >= 2; fields = fields[2:] {
		key, value, valued := strings.Cut(fields[1], "\n")
		if !valued {
			value = "true"
		}
		c.settings = append(c.settings, setting{file: from(dir, strings.TrimPrefix(fields[0], "file:")), key: key, value: value})
	}
	out, err = repo.Run(ctx, "count-objects", "-v")
	c.objects = []string{filepath.Join(c.gitDir, "objects")}
	for line := range strings.SplitSeq(out, "\n") {
		if path, ok := strings.CutPrefix(line, "alternate: "); ok {
			if unquoted, err := strconv.Unquote(path); err == nil {
				path = unquoted
			}
			c.objects = append(c.objects, path)
		}
	}
	return c, err
}

// from resolves a path that may be relative to dir.
func from(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// hasRemote reports whether a remote names the repository, over whichever protocol.
func (c *clone) hasRemote(cloneURL string) bool {
	place := func(address string) string {
		if !strings.Contains(address, "://") {
			address = scpLike.ReplaceAllString(address, "ssh://$1/$2")
		}
		parsed, err := url.Parse(strings.ToLower(address))
		if err != nil {
			return address
		}
		return parsed.Hostname() + strings.TrimSuffix(strings.TrimRight(parsed.Path, "/"), ".git")
	}
	return slices.ContainsFunc(c.settings, func(s setting) bool {
		return strings.HasPrefix(s.key, "remote.") && strings.HasSuffix(s.key, ".url") && place(s.value) == place(cloneURL)
	})
}

// format returns the commands that have another git directory read and write files as the clone does.
func (c *clone) format() (commands [][]string) {
	for _, s := range c.settings {
		if slices.Contains(formatKeys, s.key) {
			commands = append(commands, []string{"config", "--", s.key, s.value})
		}
	}
	return commands
}

// openView makes the clone's view, and returns a collector that works through it.
func (c collector) openView(ctx context.Context, of *clone) (view collector, err error) {
	for _, operation := range operations {
		if exists(filepath.Join(of.gitDir, operation[0])) {
			return view, fmt.Errorf("%s is in progress in %s. Finish or abort it", operation[1], of.dir)
		}
	}
	if of.view, err = os.MkdirTemp(filepath.Dir(c.clean), "view"); err != nil {
		return view, err
	}
	if err := initialize(ctx, of.view, true, slices.Concat(of.objects, []string{c.Objects})...); err != nil {
		return view, err
	}
	shared, _ := fs.Glob(os.DirFS(of.gitDir), "sharedindex.*")
	for _, name := range append(shared, "index", "info/exclude", "info/attributes") {
		if err := duplicate(filepath.Join(of.gitDir, name), filepath.Join(of.view, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return view, err
		}
	}
	if exists(filepath.Join(of.gitDir, "lfs")) {
		c.findFilter()
	}
	settings := slices.Concat(of.format(), c.filterSettings(), [][]string{{"config", "core.splitIndex", "false"}, {"config", "core.untrackedCache", "false"}})
	if err := runAll(ctx, git.Repo{Dir: of.view}, settings...); err != nil {
		return view, err
	}
	return c.through(of), os.WriteFile(filepath.Join(of.view, "HEAD"), []byte(of.head+"\n"), 0o600)
}

func (c collector) through(of *clone) collector {
	c.gitDir, c.agentGit, c.files, c.writable, c.viewed = of.view, of.view, of.dir, []string{of.view}, of
	return c
}

// duplicate keeps the file's time, by which git tells which entries of an index it can trust.
func duplicate(source, target string) error {
	info, err := os.Stat(source)
	if err != nil {
		return err
	}
	content, err := os.ReadFile(source)
	if err != nil {
		return err
	}
	return errors.Join(os.MkdirAll(filepath.Dir(target), 0o700), os.WriteFile(target, content, 0o600), os.Chtimes(target, info.ModTime(), info.ModTime()))
}

// status names what is uncommitted and what is ignored. A folder stands for all that is in it.
func (c collector) status(ctx context.Context) (uncommitted []string, ignored paths, err error) {
	// With "dirty", git looks at a submodule's commit, but does not start in it under its settings.
	out, err := c.git(ctx, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal", "--ignored=matching", "--ignore-submodules=dirty")
	ignored = paths{}
	for _, entry := range split(out) {
		if name, ok := strings.CutPrefix(entry, "!! "); ok {
			ignored[strings.TrimSuffix(name, "/")] = true
		} else {
			uncommitted = append(uncommitted, entry[3:])
		}
	}
	return uncommitted, ignored, err
}

// survey refuses a viewed clone with work that git could not bring back. It returns what is ignored, and the submodules.
func (c collector) survey(ctx context.Context) (ignored paths, modules []lfs.File, err error) {
	for _, s := range c.viewed.settings {
		if strings.HasPrefix(s.key, "filter.") && !strings.HasPrefix(s.key, "filter.lfs.") && c.files == c.Worktree {
			return nil, nil, fmt.Errorf("its config sets %s, and Pilotfish runs no filter but LFS. Use a clone without it", s.key)
		}
	}
	uncommitted, ignored, err := c.status(ctx)
	if err != nil {
		return nil, nil, err
	}
	if len(uncommitted) > 0 {
		return nil, nil, fmt.Errorf("it has uncommitted work: %s. Commit, stash or remove that", c.list(uncommitted))
	}
	listing, err := c.git(ctx, "ls-files", "-z", "-v", "--stage")
	var hidden []string
	for _, entry := range split(listing) {
		about, name, _ := strings.Cut(entry, "\t")
		if fields := strings.Fields(about); fields[0] != "H" {
			hidden = append(hidden, name)
		} else if fields[1] == gitlinkMode {
			modules = append(modules, lfs.File{Path: name, Blob: fields[2]})
		}
	}
	if len(hidden) > 0 {
		return nil, nil, fmt.Errorf("git is told to overlook edits to %s. Turn off sparse checkout, skip-worktree and assume-unchanged", c.list(hidden))
	}
	for _, module := range modules {
		if dir := filepath.Join(c.files, module.Path); err == nil && exists(filepath.Join(dir, ".git")) {
			err = c.surveySubmodule(ctx, dir)
		}
	}
	return ignored, modules, err
}

func (c collector) surveySubmodule(ctx context.Context, dir string) error {
	inner, err := readClone(ctx, dir)
	if err != nil {
		return err
	}
	view, err := c.openView(ctx, inner)
	if err == nil {
		_, _, err = view.survey(ctx)
	}
	return err
}

// list words some of the collector's files for a person, from the top of the worktree.
func (c collector) list(names []string) string {
	return listFiles(strings.TrimPrefix(c.files+"/", c.Worktree+"/"), names)
}

// paths are files and folders, relative to the worktree.
type paths map[string]bool

// cover reports whether name is one of the paths, or within one.
func (p paths) cover(name string) bool {
	for name = filepath.Clean(name); name != "." && name != "/"; name = filepath.Dir(name) {
		if p[name] {
			return true
		}
	}
	return false
}
