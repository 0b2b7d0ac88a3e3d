package workspace

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pilotfish/runner/protocol"
	"pilotfish/runner/sandbox"
)

// findGuarded finds what the person's git would obey among the files: its hooks, what its config includes, and linked worktrees.
func (d *directory) findGuarded() error {
	// What is wanted must exist, since only then can it be made read-only.
	wanted := []string{filepath.Join(d.gitDir, "config")}
	for _, s := range d.settings {
		switch {
		case strings.HasPrefix(s.value, "~"):
		case s.key == "core.hookspath":
			hooks := from(d.dir, s.value)
			if d.exposes(hooks) {
				// An empty folder means nothing to git. A failure shows below.
				_ = os.MkdirAll(hooks, 0o755)
			}
			wanted = append(wanted, hooks)
		case strings.HasPrefix(s.key, "include") && strings.HasSuffix(s.key, ".path"):
			wanted = append(wanted, from(filepath.Dir(s.file), s.value))
		}
	}
	hooks := filepath.Join(d.gitDir, "hooks")
	wanted = append(wanted, hooks)
	entries, _ := os.ReadDir(hooks)
	for _, entry := range entries {
		wanted = append(wanted, filepath.Join(hooks, entry.Name()))
	}
	for _, path := range wanted {
		resolved, _ := filepath.EvalSymlinks(path)
		if d.exposes(path) && resolved != path {
			return fmt.Errorf("its git config names %s, which is missing or behind a link, so an agent could replace it. Correct the config", path)
		}
		if d.exposes(resolved) {
			d.guarded = append(d.guarded, resolved)
		}
	}
	entries, _ = os.ReadDir(filepath.Join(d.gitDir, "worktrees"))
	for _, entry := range entries {
		about := filepath.Join(d.gitDir, "worktrees", entry.Name())
		if link, err := os.ReadFile(filepath.Join(about, "gitdir")); err == nil {
			if linked := filepath.Dir(from(about, strings.TrimSpace(string(link)))); d.exposes(linked) {
				d.guarded = append(d.guarded, linked)
			}
		}
	}
	return nil
}

// exposes reports whether a path is among the files that an agent can write.
func (d *directory) exposes(path string) bool {
	return path != d.dir && protocol.Within(path, d.dir) && !protocol.Within(path, d.gitDir)
}

// Guard adjusts a Process for a specified directory: the Run's git directory stands in for the person's,
// and the submodules and what else the person's git obeys are read-only. Nothing else may be running there.
func (w *Workspace) Guard(process sandbox.Process) sandbox.Process {
	if w.lent == nil {
		return process
	}
	return w.lent.freeze(w.standIn(process), w.lent.guarded)
}

func (w *Workspace) standIn(process sandbox.Process) sandbox.Process {
	process.Git = &sandbox.Git{Worktree: w.Worktree, Dir: w.gitDir}
	return process
}

// freeze makes the submodules and some more paths read-only.
func (d *directory) freeze(process sandbox.Process, more []string) sandbox.Process {
	if !slices.Contains(process.Writable, d.dir) {
		return process
	}
	frozen := slices.Clone(more)
	for _, module := range d.modules {
		frozen = append(frozen, filepath.Join(d.dir, module.Path))
	}
	// The Run's commit may have a link in such a place, and a mount would follow it out of the directory.
	frozen = slices.DeleteFunc(frozen, func(path string) bool {
		resolved, _ := filepath.EvalSymlinks(path)
		return resolved != path
	})
	process.ReadOnly, process.Writable = slices.Concat(process.ReadOnly, frozen), slices.Clone(process.Writable)
	for _, path := range frozen {
		// Renaming a folder above would free the name. A mount point cannot be renamed.
		for above := filepath.Dir(path); above != d.dir; above = filepath.Dir(above) {
			if !slices.Contains(process.Writable, above) && !slices.ContainsFunc(frozen, func(other string) bool { return protocol.Within(above, other) }) {
				process.Writable = append(process.Writable, above)
			}
		}
	}
	return process
}

// guard is Guard for the runner's own commands. Under the runner's settings, git may update a tracked hook.
func (c collector) guard(process sandbox.Process) sandbox.Process {
	switch {
	case c.lent == nil:
		return process
	case c.viewed != nil:
		process.ReadOnly = slices.Concat(process.ReadOnly, []string{c.viewed.gitDir}, c.viewed.objects)
		return c.lent.freeze(process, nil)
	case c.gitDir == c.clean:
		process.ReadOnly = append(process.ReadOnly, c.agentGit)
		return c.lent.freeze(c.standIn(process), nil)
	case slices.Contains(process.Writable, c.Worktree):
		process.Writable = append(slices.Clone(process.Writable), c.agentGit)
	default:
		process.ReadOnly = append(process.ReadOnly, c.agentGit)
	}
	return c.Guard(process)
}
