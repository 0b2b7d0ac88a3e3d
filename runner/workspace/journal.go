package workspace

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"pilotfish/runner/lfs"
)

// journal is what a Run keeps in the directory's index.lock. That file stops the person's git from committing or switching,
// so as long as it outlives a killed runner, nobody has taken the directory back.
type journal struct {
	// Head is the person's commit.
	Head    string    `json:"pilotfish_run_on"`
	Written []version `json:"written"`
}

// version is a file as a commit has it. One that the commit deletes has neither Mode nor Blob.
type version struct {
	Path  string `json:"path"`
	Mode  string `json:"mode,omitempty"`
	Blob  string `json:"blob,omitempty"`
	Added bool   `json:"-"`
}

// versions lists the files in which next differs from old.
func (c collector) versions(ctx context.Context, old, next string) (changed []version, err error) {
	out, err := c.git(ctx, "diff-tree", "-r", "-z", "--no-renames", old, next)
	for entries := split(out); len(entries) >= 2; entries = entries[2:] {
		about := strings.Fields(entries[0])
		v := version{Path: entries[1], Mode: about[1], Blob: about[3], Added: about[4] == "A"}
		if about[4] == "D" {
			v.Mode, v.Blob = "", ""
		}
		if about[0] != ":"+gitlinkMode && v.Mode != gitlinkMode {
			changed = append(changed, v)
		}
	}
	return changed, err
}

func (d *directory) journalPath() string { return filepath.Join(d.gitDir, "index.lock") }

// save puts the journal in place whole, with os.Link if there must be none yet, or else os.Rename.
func (d *directory) save(place func(draft, path string) error) error {
	text, err := json.Marshal(journal{Head: d.head, Written: d.written})
	if err != nil {
		return err
	}
	draft := filepath.Join(d.gitDir, "pilotfish.draft")
	// A draft that a killed runner left may be a link to the journal.
	_ = os.Remove(draft)
	defer os.Remove(draft)
	if err := os.WriteFile(draft, text, 0o600); err != nil {
		return err
	}
	return place(draft, d.journalPath())
}

func (d *directory) note(changed []version) error {
	d.written = append(d.written, changed...)
	return d.save(os.Rename)
}

// occupy starts the Run's journal, after undoing what is in a killed runner's.
func (c collector) occupy(ctx context.Context) error {
	d := c.lent
	var left journal
	if text, err := os.ReadFile(d.journalPath()); err == nil && json.Unmarshal(text, &left) == nil && left.Head != "" {
		c.warn("An earlier Run in %s was cut short. What it had checked out or committed there is undone.", d.dir)
		if left.Head == d.head {
			if err := c.undo(ctx, left.Written); err != nil {
				return fmt.Errorf("an earlier Run there was cut short, and its files cannot be put back: %w", err)
			}
		}
		if err := os.Remove(d.journalPath()); err != nil {
			return err
		}
	}
	err := d.save(os.Link)
	if errors.Is(err, fs.ErrExist) {
		return errors.New("git is at work there. If it is not, remove .git/index.lock")
	}
	d.occupied = err == nil
	return err
}

// undo puts back those files that are exactly as a Run wrote them. Any other edit could be a person's.
func (c collector) undo(ctx context.Context, written []version) error {
	root, err := os.OpenRoot(c.Worktree)
	if err != nil {
		return err
	}
	defer root.Close()
	var present strings.Builder
	now := map[string]version{}
	for _, v := range written {
		if _, seen := now[v.Path]; seen {
			continue
		}
		now[v.Path] = version{Path: v.Path}
		if isFile(root, v.Path) {
			present.WriteString(v.Path + "\x00")
		}
	}
	hashing := c
	hashing.env = []string{"GIT_INDEX_FILE=" + filepath.Join(c.gitDir, "found.index")}
	if _, err := hashing.sandboxed(ctx)(present.String(), "update-index", "--add", "--info-only", "-z", "--stdin"); err != nil {
		return err
	}
	listing, err := hashing.git(ctx, "ls-files", "--stage", "-z")
	if err != nil {
		return err
	}
	for _, file := range lfs.Entries(listing) {
		now[file.Path] = version{Path: file.Path, Mode: file.Mode, Blob: file.Blob}
	}
	proven := paths{}
	for _, v := range written {
		if now[v.Path] == v {
			proven[v.Path] = true
			if v.Blob != "" {
				removeFile(root, v.Path)
			}
		}
	}
	if listing, err = c.git(ctx, "ls-files", "-z"); err != nil {
		return err
	}
	var tracked strings.Builder
	for _, name := range split(listing) {
		if proven[name] {
			tracked.WriteString(name + "\x00")
		}
	}
	c.writable = []string{c.gitDir, c.Worktree}
	// Git overwrites nothing here, and the survey names whatever is in the way.
	if _, err := c.gitWith(ctx, tracked.String(), "checkout-index", "--index", "-z", "--stdin"); !refused(err) {
		return err
	}
	return nil
}

// isFile reports whether git would see a file or a link at name, which it does not beyond another link.
func isFile(root *os.Root, name string) bool {
	for above := filepath.Dir(name); above != "."; above = filepath.Dir(above) {
		if info, err := root.Lstat(above); err != nil || !info.IsDir() {
			return false
		}
	}
	info, err := root.Lstat(name)
	return err == nil && (info.Mode().IsRegular() || info.Mode()&fs.ModeSymlink != 0)
}

// removeFile also removes the folders that this leaves empty.
func removeFile(root *os.Root, name string) {
	if !isFile(root, name) {
		return
	}
	for name != "." && root.Remove(name) == nil {
		name = filepath.Dir(name)
	}
}
