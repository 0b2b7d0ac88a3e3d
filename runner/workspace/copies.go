package workspace

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"pilotfish/runner/protocol"
)

// planCopies gives, for each path of the tree that gets a copy, the real path of its original.
// In a folder that the commit has, each entry stands for itself, so that the agent's new files there are not ignored.
func (w *Workspace) planCopies(has layout) map[string]string {
	l, copies := w.lasting, map[string]string{}
	for names := slices.Clone(w.checkout.Copy); len(names) > 0; names = names[1:] {
		name := path.Clean(names[0])
		if has.files[name] || !filepath.IsLocal(name) {
			w.notCopied(name, errors.New("only ignored files can be"))
			continue
		}
		source, err := l.original(name)
		var entries []fs.DirEntry
		if !has.folders[name] {
			l.excluded = append(l.excluded, name)
			if err == nil {
				copies[name] = source
			}
		} else if err == nil {
			entries, err = os.ReadDir(source)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			w.notCopied(name, err)
		}
		for _, entry := range entries {
			if inner := path.Join(name, entry.Name()); !has.files[inner] && !slices.Contains(gitRules, entry.Name()) {
				names = append(names, inner)
			}
		}
	}
	return copies
}

func (w *Workspace) notCopied(name string, why error) {
	w.warn("%s is not copied from %s: %v.", name, w.lasting.clone, why)
}

// original resolves a path of the clone. Its links can come from anybody's branch, and no sandbox bounds them here.
func (l *lasting) original(name string) (string, error) {
	source, err := filepath.EvalSymlinks(filepath.Join(l.clone, name))
	if err != nil {
		return "", err
	}
	within, inside := strings.CutPrefix(source, l.clone+"/")
	if !inside {
		return "", errors.New("a link leads out of the clone's files")
	}
	gitDir, err := filepath.EvalSymlinks(filepath.Join(l.clone, ".git"))
	if err == nil && (slices.Contains(strings.Split(strings.ToLower(within), "/"), ".git") || protocol.Within(source, gitDir) || protocol.Within(gitDir, source)) {
		err = errors.New("it leads to a git directory")
	}
	return source, err
}

// renewCopies removes the copies that have no original any more, and what stands in the place of a new one.
func (l *lasting) renewCopies(copies map[string]string) error {
	record := filepath.Join(l.dir, "copies")
	listed, err := os.ReadFile(record)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	root, err := os.OpenRoot(l.files())
	if err != nil {
		return err
	}
	defer root.Close()
	names, had := slices.Collect(maps.Keys(copies)), map[string]bool{}
	for _, name := range split(string(listed)) {
		had[name] = true
	}
	for _, name := range slices.AppendSeq(slices.Clone(names), maps.Keys(had)) {
		if _, wanted := copies[name]; wanted != had[name] {
			if err := root.RemoveAll(name); err != nil {
				return err
			}
		}
	}
	return os.WriteFile(record, []byte(strings.Join(names, "\x00")), 0o600)
}

// copyIn takes a file of the person's clone at each Run, and a folder if the tree lacks it.
func (w *Workspace) copyIn(ctx context.Context, name, source string) error {
	target := filepath.Join(w.Worktree, name)
	info, err := os.Lstat(source)
	if err != nil || info.IsDir() && exists(target) {
		return err
	}
	root, err := os.OpenRoot(w.Worktree)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	if above, _ := filepath.EvalSymlinks(filepath.Dir(target)); above != filepath.Dir(target) {
		return errors.New("a folder above it is a link")
	}
	// It is moved in whole, since half a folder would never be made up.
	aside := ".pilotfish-" + rand.Text()
	defer Remove(filepath.Join(w.Worktree, aside)) //nolint:errcheck // gone unless the copy failed
	if said, err := exec.CommandContext(ctx, "cp", "-RPp", source, filepath.Join(w.Worktree, aside)).CombinedOutput(); err != nil {
		first, _, _ := strings.Cut(string(said), "\n")
		return fmt.Errorf("%w: %s", err, first)
	}
	return errors.Join(root.RemoveAll(name), root.Rename(aside, name))
}

var patternEscaper = strings.NewReplacer(`\`, `\\`, "[", `\[`, "*", `\*`, "?", `\?`, " ", `\ `, "\n", "?", "\r", "?")

// excludeCopies has git ignore the person's files, whatever .gitignore the Run's commit has.
func (w *Workspace) excludeCopies() (err error) {
	var rules strings.Builder
	for _, name := range w.lasting.excluded {
		rules.WriteString("/" + patternEscaper.Replace(name) + "\n")
	}
	// The clean directory has them too, since the agent can remove its own.
	for _, info := range []string{filepath.Join(w.gitDir, "info"), filepath.Join(w.clean, "info")} {
		err = errors.Join(err, os.MkdirAll(info, 0o700), os.WriteFile(filepath.Join(info, "exclude"), []byte(rules.String()), 0o600))
	}
	return err
}
