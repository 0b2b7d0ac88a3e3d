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
	"time"
)

const (
	releaseWithin = 30 * time.Minute
	// maxSweeps bounds the rounds of a release. Removing one .gitignore can uncover another.
	maxSweeps = 20
)

// Release puts a specified directory back as the Run found it, but for its ignored files, and unlocks it.
// It does so even when ctx has ended. A fresh worktree needs none.
func (w *Workspace) Release(ctx context.Context) error {
	d := w.lent
	if d == nil {
		return nil
	}
	defer d.lock.Release()
	if d.before != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), releaseWithin)
		defer cancel()
		if err := w.collector(d.box).through(d.clone).putBack(ctx); err != nil {
			return fmt.Errorf("the working directory %s could not be put back; look at it, and remove its .git/index.lock: %w", d.dir, err)
		}
	}
	if !d.occupied {
		return nil
	}
	return os.Remove(d.journalPath())
}

// walk visits the directory's files and folders, without its git directory and what is kept.
func (d *directory) walk(visit func(name string, entry fs.DirEntry) error) error {
	return filepath.WalkDir(d.dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		name, _ := filepath.Rel(d.dir, path)
		if name == ".git" || d.kept[name] {
			return skip(entry)
		}
		return visit(name, entry)
	})
}

func skip(entry fs.DirEntry) error {
	if entry.IsDir() {
		return fs.SkipDir
	}
	return nil
}

func (d *directory) inventory() (map[string]fs.FileMode, error) {
	modes := map[string]fs.FileMode{}
	return modes, d.walk(func(name string, entry fs.DirEntry) error {
		if entry.Name() == ".git" {
			// `git status` does not show it, and a killed runner's agent may have put it there.
			return fmt.Errorf("it has %s, which is no submodule's. Remove that", name)
		}
		info, err := entry.Info()
		if err == nil {
			modes[name] = info.Mode()
		}
		return err
	})
}

func (c collector) putBack(ctx context.Context) error {
	d := c.lent
	if now, err := readClone(ctx, d.dir); err == nil && now.head != d.head {
		return errors.New("its HEAD was moved during the Run")
	}
	if err := d.walk(func(name string, entry fs.DirEntry) error {
		// Git must get into every folder. The modes are set right below.
		info, err := entry.Info()
		if err == nil && entry.IsDir() && info.Mode().Perm()&0o700 != 0o700 {
			err = os.Chmod(filepath.Join(d.dir, name), info.Mode()|0o700)
		}
		return err
	}); err != nil {
		return err
	}
	root, err := os.OpenRoot(d.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, v := range d.written {
		// The person's rules may ignore a file that the Run's commits have.
		if v.Added {
			removeFile(root, v.Path)
		}
	}
	c.writable = []string{d.view, d.dir}
	for range maxSweeps {
		if _, err := c.git(ctx, "read-tree", "--reset", "-u", d.head); err != nil {
			return err
		}
		uncommitted, ignored, err := c.status(ctx)
		if err != nil {
			return err
		}
		switch removed, err := d.sweep(root, ignored); {
		case err != nil:
			return err
		case !removed && len(uncommitted) > 0:
			return fmt.Errorf("it still has changes to %s", c.list(uncommitted))
		case !removed:
			return d.resetModes(root)
		}
	}
	return errors.New("new files keep turning up in it")
}

// sweep removes what is new and not ignored, and reports whether there was any file.
func (d *directory) sweep(root *os.Root, ignored paths) (removed bool, err error) {
	var folders []string
	err = d.walk(func(name string, entry fs.DirEntry) error {
		_, known := d.before[name]
		_, inKnown := d.before[filepath.Dir(name)]
		// A new .gitignore that ignores itself would hide the person's next files.
		hides := inKnown && entry.Name() == ".gitignore"
		switch {
		case known:
			return nil
		case ignored[name] && !hides:
			return skip(entry)
		case entry.IsDir() && entry.Name() != ".git":
			folders = append(folders, name)
			return nil
		}
		removed = true
		if err := root.RemoveAll(name); err != nil {
			return err
		}
		return skip(entry)
	})
	for _, name := range slices.Backward(folders) {
		// One with ignored files in it stays.
		_ = root.Remove(name)
	}
	return removed, err
}

// resetModes brings back what git does not record: empty folders, and permissions.
func (d *directory) resetModes(root *os.Root) (err error) {
	for _, name := range slices.Sorted(maps.Keys(d.before)) {
		mode := d.before[name]
		switch info, failed := root.Lstat(name); {
		case failed != nil && mode.IsDir():
			err = errors.Join(err, root.Mkdir(name, mode.Perm()))
		case failed == nil && info.Mode() != mode && info.Mode().Type() == mode.Type() && mode&fs.ModeSymlink == 0:
			err = errors.Join(err, root.Chmod(name, mode))
		}
	}
	return err
}
