package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pilotfish/runner/filelock"
	"pilotfish/runner/git"
	"pilotfish/runner/lfs"
	"pilotfish/runner/mirror"
	"pilotfish/runner/protocol"
	"pilotfish/runner/sandbox"
)

// Computer is what a runner brings to a specified directory.
type Computer struct {
	// Roots are the folders within which it allows one.
	Roots []string
	// Sandbox is the mode of Box.
	Sandbox string
	Box     sandbox.Sandbox
}

// directory is a person's clone, whose files a Run has the use of. Its git directory takes no part:
// the agent finds one of the Run's own in that place.
type directory struct {
	*clone
	box  sandbox.Sandbox
	lock *filelock.Lock
	// kept are the ignored files and the submodules. They are neither committed nor put back.
	kept    paths
	modules []lfs.File
	// guarded are the files and folders from which the person's git takes settings or hooks.
	guarded []string
	// before has every other file and folder, as the Run found it. It is nil until the Run may change them.
	before map[string]fs.FileMode
	// occupied means that the journal is this Run's.
	occupied bool
	// written is what the checkout and the commits have had in place of the person's files.
	written []version
}

// Borrow is Create in the Checkout's Directory. It waits for any other Run there. Release must follow.
func Borrow(ctx context.Context, dir string, mirrors mirror.Set, checkout protocol.Checkout, token string, on Computer) (*Workspace, error) {
	refuse := func(err error) error {
		return fmt.Errorf("the working directory %s is refused: %w", checkout.Directory, err)
	}
	d, err := on.take(ctx, checkout, dir)
	if err != nil {
		return nil, refuse(err)
	}
	w, err := begin(ctx, dir, mirrors, checkout, token)
	if err == nil {
		err = w.loadGuide(ctx, "")
	}
	if err != nil {
		d.lock.Release()
		return nil, err
	}
	w.Worktree, w.Dir, w.gitDir, w.lent = d.dir, d.dir, filepath.Join(dir, "agent.git"), d
	if err := w.moveIn(ctx, token); err != nil {
		return nil, errors.Join(refuse(err), w.Release(ctx))
	}
	return w, nil
}

// take checks and locks the directory. own is the Run's folder.
func (on Computer) take(ctx context.Context, checkout protocol.Checkout, own string) (*directory, error) {
	if on.Sandbox == "container" {
		return nil, errors.New("this Computer runs agents in containers. Bind the Agent to another Computer")
	}
	dir, err := filepath.EvalSymlinks(checkout.Directory)
	if err != nil || !filepath.IsAbs(dir) {
		return nil, fmt.Errorf("this Computer has no such folder. Clone %s there", checkout.Repository.Name)
	}
	if !slices.ContainsFunc(on.Roots, func(root string) bool {
		root, err := filepath.EvalSymlinks(root)
		return err == nil && protocol.Within(dir, root)
	}) {
		return nil, fmt.Errorf("%s is outside the directories that this Computer allows. Add it to runner.directories", dir)
	}
	if protocol.Within(own, dir) {
		return nil, errors.New("the runner's own data is inside it. Move one of the two")
	}
	if info, err := os.Lstat(filepath.Join(dir, ".git")); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("it has no .git folder of its own. Clone %s there", checkout.Repository.Name)
	}
	d := &directory{box: on.Box}
	if d.lock, err = filelock.Wait(ctx, filepath.Join(dir, ".git", "pilotfish.flock")); err != nil {
		if ctx.Err() != nil {
			err = fmt.Errorf("another Run still has it: %w", err)
		}
		return nil, err
	}
	if d.clone, err = readClone(ctx, dir); err == nil && !d.hasRemote(checkout.Repository.CloneURL) {
		err = fmt.Errorf("it is not a clone of %s: none of its remotes is %s. Correct the remote, or the Agent's pool",
			checkout.Repository.Name, checkout.Repository.CloneURL)
	}
	if err != nil {
		d.lock.Release()
		return nil, err
	}
	return d, nil
}

// moveIn changes the files in which the person's commit and the Run's differ.
func (w *Workspace) moveIn(ctx context.Context, token string) (err error) {
	d := w.lent
	if w.modules, err = submodules(trusted(ctx, w.clean), w.found); err != nil {
		return err
	}
	if _, err := w.download(ctx, trusted(ctx, w.clean), w.origin(token), w.found); err != nil {
		return err
	}
	view, err := w.collector(d.box).openView(ctx, d.clone)
	if err != nil {
		return err
	}
	if err := view.occupy(ctx); err != nil {
		return err
	}
	if d.kept, d.modules, err = view.survey(ctx); err != nil {
		return err
	}
	for _, module := range d.modules {
		d.kept[module.Path] = true
	}
	if err := d.findGuarded(); err != nil {
		return err
	}
	if err := view.switchFiles(ctx); err != nil {
		return err
	}
	w.noteSubmodules()
	if err := w.furnish(ctx); err != nil {
		return err
	}
	if err := duplicate(filepath.Join(d.view, switchedIndex), filepath.Join(w.gitDir, "index")); err != nil {
		return err
	}
	if err := runAll(ctx, w.Repo(), append(pin(w.modules), w.filterSettings()...)...); err != nil {
		return err
	}
	if err := runAll(ctx, git.Repo{Dir: w.clean}, append(d.format(), w.filterSettings()...)...); err != nil {
		return err
	}
	w.SkillFiles, err = w.findSkillFiles(ctx)
	return err
}

// switchedIndex is the index at the Run's commit. The view's own stays at the person's.
const switchedIndex = "switched.index"

func (c collector) switchFiles(ctx context.Context) error {
	d := c.lent
	c.env = []string{"GIT_INDEX_FILE=" + filepath.Join(d.view, switchedIndex), "GIT_ALTERNATE_OBJECT_DIRECTORIES=" + filepath.Join(c.clean, "objects")}
	if err := duplicate(filepath.Join(d.view, "index"), filepath.Join(d.view, switchedIndex)); err != nil {
		return err
	}
	if err := c.makeWay(ctx, d.head, c.found); err != nil {
		return err
	}
	before, err := d.inventory()
	if err != nil {
		return err
	}
	d.before, c.writable = before, []string{d.view, d.dir}
	_, err = c.git(ctx, "read-tree", "-m", "-u", d.head, c.found)
	return err
}

// makeWay readies a specified directory for going from one commit to another. Git would overwrite an ignored file without a word.
func (c collector) makeWay(ctx context.Context, old, next string) error {
	d := c.lent
	changed, err := c.versions(ctx, old, next)
	if err != nil {
		return err
	}
	parents := paths{}
	for name := range d.kept {
		for name = filepath.Dir(name); name != "."; name = filepath.Dir(name) {
			parents[name] = true
		}
	}
	var clashes []string
	for _, v := range changed {
		_, err := os.Lstat(filepath.Join(d.dir, v.Path))
		if v.Added && (parents[v.Path] || d.kept.cover(v.Path) && !errors.Is(err, fs.ErrNotExist)) {
			clashes = append(clashes, v.Path)
		}
	}
	if len(clashes) > 0 {
		return fmt.Errorf("%s would overwrite what git ignores there: %s. Move that away", c.checkout.StartRef, c.list(clashes))
	}
	return d.note(changed)
}

// admit refuses commits that have what the person keeps out of git, and notes the others in the journal.
func (c collector) admit(ctx context.Context, head string) error {
	added, err := c.git(ctx, "log", "-c", "-z", "--format=", "--name-only", "--no-renames", "--diff-filter=A", head, "^"+c.found, "^"+c.StartSHA, "^"+c.baseSHA, "--")
	if err != nil {
		return err
	}
	if taken := slices.DeleteFunc(split(added), func(name string) bool { return !c.lent.kept.cover(name) }); len(taken) > 0 {
		return c.errKept(taken...)
	}
	changed, err := c.versions(ctx, c.found, head)
	if err != nil {
		return err
	}
	return c.lent.note(changed)
}

func (c collector) errKept(names ...string) error {
	return fmt.Errorf("it adds %s, which git ignores in the working directory %s. Ignored files there are never published", c.list(names), c.Worktree)
}

// noteSubmodules warns of those that a specified directory does not have as the Run's commit wants them.
func (w *Workspace) noteSubmodules() {
	for _, module := range w.modules {
		if !exists(filepath.Join(w.Worktree, module.path, ".git")) {
			w.warn("The submodule %s is missing: it is not checked out in the working directory.", module.path)
		} else if !slices.Contains(w.lent.modules, lfs.File{Path: module.path, Blob: module.sha}) {
			w.warn("The submodule %s stays as the working directory has it, which is not at %.12s.", module.path, module.sha)
		}
	}
}

var patternEscaper = strings.NewReplacer(`\`, `\\`, "[", `\[`, "*", `\*`, "?", `\?`, " ", `\ `, "\n", "?", "\r", "?")

// furnish makes the agent's git directory. It ignores all that the person's does, whatever .gitignore the Run's commit has.
func (d *directory) furnish(ctx context.Context, gitDir, clean string, objects ...string) error {
	if err := initialize(ctx, gitDir, true, objects...); err != nil {
		return err
	}
	rules, err := os.ReadFile(filepath.Join(d.view, "info", "exclude"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(d.kept)) {
		rules = append(rules, "\n/"+patternEscaper.Replace(name)...)
	}
	// The clean directory has them too, since the agent can remove its own.
	for _, info := range []string{filepath.Join(gitDir, "info"), filepath.Join(clean, "info")} {
		if err := errors.Join(os.MkdirAll(info, 0o700), os.WriteFile(filepath.Join(info, "exclude"), append(rules, '\n'), 0o600)); err != nil {
			return err
		}
	}
	return runAll(ctx, git.Repo{Dir: gitDir}, append(d.format(), []string{"config", "core.bare", "false"})...)
}
