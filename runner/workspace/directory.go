package workspace

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pilotfish/runner/filelock"
	"pilotfish/runner/git"
	"pilotfish/runner/mirror"
	"pilotfish/runner/protocol"
	"pilotfish/runner/sandbox"
)

// maxCleanings bounds the rounds that clear a tree. Removing one .gitignore can uncover another.
const maxCleanings = 20

// Computer is what a runner brings to a specified directory.
type Computer struct {
	// Roots are the folders within which it allows one.
	Roots []string
	// Trees is the folder for the repository's lasting trees. Each has a lock file beside it, as a cache has.
	Trees string
	// Sandbox is the mode of Box.
	Sandbox string
	Box     sandbox.Sandbox
}

// lasting is the tree in which Runs work on behalf of a specified directory. Its ignored files stay from Run to Run.
// The person's clone is only ever read, so nothing that they do there meets the agent's work.
type lasting struct {
	dir, clone string
	lock       *filelock.Lock
	box        sandbox.Sandbox
}

func (l *lasting) files() string { return filepath.Join(l.dir, "worktree") }

// index and commit are those of the last checkout. No agent can reach them.
func (l *lasting) index() string  { return filepath.Join(l.dir, "index") }
func (l *lasting) commit() string { return filepath.Join(l.dir, "commit") }

// Borrow is Create in the lasting tree of the Checkout's Directory. It waits for any other Run there. Release must follow.
func Borrow(ctx context.Context, dir string, mirrors mirror.Set, checkout protocol.Checkout, token string, on Computer) (*Workspace, error) {
	tree, err := on.take(ctx, checkout)
	if err != nil {
		return nil, fmt.Errorf("the working directory %s is refused: %w", checkout.Directory, err)
	}
	w, err := begin(ctx, dir, mirrors, checkout, token)
	if err == nil {
		w.lasting = tree
		w.place(tree.files())
		err = w.moveIn(ctx)
	}
	if err == nil {
		err = w.fill(ctx, token, func() error { return nil })
	}
	if err != nil {
		tree.lock.Release()
		return nil, err
	}
	return w, nil
}

// Release unlocks a lasting tree. A fresh worktree needs none.
func (w *Workspace) Release() {
	if w.lasting != nil {
		w.lasting.lock.Release()
	}
}

func (on Computer) take(ctx context.Context, checkout protocol.Checkout) (*lasting, error) {
	clone, err := on.findClone(ctx, checkout)
	if err != nil {
		return nil, err
	}
	// Another list of copies gets another tree, so that an agent never finds what it is not, or no longer, given.
	name := sha256.Sum256([]byte(strings.Join(append([]string{clone}, slices.Sorted(slices.Values(checkout.Copy))...), "\x00")))
	l := &lasting{dir: filepath.Join(on.Trees, fmt.Sprintf("tree-%x", name[:6])), clone: clone, box: on.Box}
	if err := os.MkdirAll(on.Trees, 0o700); err != nil {
		return nil, err
	}
	if l.lock, err = filelock.Wait(ctx, l.dir+".lock"); err != nil {
		if ctx.Err() != nil {
			err = fmt.Errorf("another Run still has it: %w", err)
		}
		return nil, err
	}
	if err := errors.Join(os.MkdirAll(l.files(), 0o700), os.Chtimes(l.dir, time.Time{}, time.Now())); err != nil {
		l.lock.Release()
		return nil, err
	}
	return l, nil
}

// moveIn makes the lasting tree a checkout of the Run's commit, whatever the last Run left there.
func (w *Workspace) moveIn(ctx context.Context) error {
	l := w.lasting
	listing, err := git.Repo{Dir: w.clean}.Run(ctx, "ls-tree", "-r", "-z", "--name-only", w.found)
	if err != nil {
		return err
	}
	tracked := map[string]bool{}
	for _, name := range split(listing) {
		tracked[name] = true
	}
	if err = w.reuse(ctx, tracked); err != nil && ctx.Err() == nil {
		w.warn("The files that earlier Runs left for %s cannot be used, so its caches start empty: %v.", l.clone, err)
		if err = errors.Join(Remove(l.dir), os.MkdirAll(l.files(), 0o700)); err == nil {
			err = w.reuse(ctx, tracked)
		}
	}
	if err != nil {
		return err
	}
	for _, name := range w.checkout.Copy {
		if err := w.copyIn(ctx, name, tracked[name]); err != nil {
			w.warn("%s is not copied from %s: %v.", name, l.clone, err)
		}
	}
	return ctx.Err()
}

// reuse writes the files that differ from the Run's commit, and removes those that it neither has nor ignores.
func (w *Workspace) reuse(ctx context.Context, tracked map[string]bool) error {
	l, index := w.lasting, filepath.Join(w.gitDir, "index")
	if err := removeStrayRules(w.Worktree, tracked); err != nil {
		return err
	}
	if err := w.furnish(ctx); err != nil {
		return err
	}
	if last, err := os.ReadFile(l.commit()); err == nil && w.sameAttributes(ctx, string(last)) {
		// Without it, every file is written again.
		_ = os.Rename(l.index(), index)
	}
	if err := os.RemoveAll(l.commit()); err != nil {
		return err
	}
	// An earlier agent has had these files, so git reads them in the sandbox.
	c := w.collector(l.box).agent(w.Worktree)
	if _, err := c.git(ctx, "read-tree", "--reset", "-u", w.found); err != nil {
		return err
	}
	for range maxCleanings {
		removed, err := c.git(ctx, "clean", "-ffd")
		if err != nil {
			return err
		}
		if !strings.Contains("\n"+removed, "\nRemoving ") {
			return errors.Join(duplicate(index, l.index()), os.WriteFile(l.commit(), []byte(w.found), 0o600))
		}
	}
	return errors.New("new files keep turning up")
}

// removeStrayRules clears the commit's folders of what an earlier Run left there and git would obey.
// A .gitignore that ignores itself, for one, would keep the next agent's files out of its Change.
func removeStrayRules(worktree string, tracked map[string]bool) error {
	if err := Remove(filepath.Join(worktree, ".git")); err != nil {
		return err
	}
	root, err := os.OpenRoot(worktree)
	if err != nil {
		return err
	}
	defer root.Close()
	folders := map[string]bool{".": true}
	for name := range tracked {
		for name = path.Dir(name); !folders[name]; name = path.Dir(name) {
			folders[name] = true
		}
	}
	for folder := range folders {
		for _, rule := range []string{".git", ".gitignore", ".gitattributes"} {
			name := path.Join(folder, rule)
			if _, failed := root.Lstat(name); failed == nil && !tracked[name] {
				err = errors.Join(err, root.RemoveAll(name))
			}
		}
	}
	return err
}

// copyIn takes a file of the person's clone at each Run, and a folder if the tree lacks it.
func (w *Workspace) copyIn(ctx context.Context, name string, tracked bool) error {
	source, target := filepath.Join(w.lasting.clone, name), filepath.Join(w.Worktree, name)
	if tracked || !filepath.IsLocal(name) {
		return errors.New("only ignored files can be")
	}
	info, err := os.Stat(source)
	if errors.Is(err, fs.ErrNotExist) || err == nil && info.IsDir() && exists(target) {
		return nil
	}
	root, failed := os.OpenRoot(w.Worktree)
	if failed != nil {
		return failed
	}
	defer root.Close()
	if err := errors.Join(err, root.MkdirAll(filepath.Dir(name), 0o755)); err != nil {
		return err
	}
	if above, _ := filepath.EvalSymlinks(filepath.Dir(target)); above != filepath.Dir(target) {
		return errors.New("a folder above it is a link")
	}
	// It is moved in whole, since half a folder would never be made up.
	aside := ".pilotfish-" + rand.Text()
	defer Remove(filepath.Join(w.Worktree, aside)) //nolint:errcheck // gone unless the copy failed
	if said, err := exec.CommandContext(ctx, "cp", "-RHp", source, filepath.Join(w.Worktree, aside)).CombinedOutput(); err != nil {
		first, _, _ := strings.Cut(string(said), "\n")
		return fmt.Errorf("%w: %s", err, first)
	}
	return errors.Join(root.RemoveAll(name), root.Rename(aside, name))
}

var patternEscaper = strings.NewReplacer(`\`, `\\`, "[", `\[`, "*", `\*`, "?", `\?`, " ", `\ `, "\n", "?", "\r", "?")

// excludeCopies has git ignore the person's files, whatever .gitignore the Run's commit has.
func (w *Workspace) excludeCopies() (err error) {
	var rules strings.Builder
	for _, name := range w.checkout.Copy {
		rules.WriteString("/" + patternEscaper.Replace(name) + "\n")
	}
	// The clean directory has them too, since the agent can remove its own.
	for _, info := range []string{filepath.Join(w.gitDir, "info"), filepath.Join(w.clean, "info")} {
		err = errors.Join(err, os.MkdirAll(info, 0o700), os.WriteFile(filepath.Join(info, "exclude"), []byte(rules.String()), 0o600))
	}
	return err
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
	return errors.Join(os.WriteFile(target, content, 0o600), os.Chtimes(target, info.ModTime(), info.ModTime()))
}
