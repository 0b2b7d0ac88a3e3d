// Package workspace makes a Run's worktree, and turns what the agent left in it into a Change.
package workspace

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"pilotfish/runner/git"
	"pilotfish/runner/mirror"
	"pilotfish/runner/protocol"
)

// Workspace is one fresh checkout.
type Workspace struct {
	// Worktree is the agent's folder, with a git directory of its own.
	Worktree string
	// Dir is where the agent starts: the Worktree, or a folder in it.
	Dir string
	// Beside holds the further repositories, and is empty without any.
	Beside string
	// Objects is the mirror's folder that the worktree borrows from. The agent must be able to read it.
	Objects string
	// StartSHA is where the Checkout's StartRef pointed, at the checkout or at the CatchUp that moved the work.
	StartSHA string
	// Guide is the repository's instruction files, as the base branch has them.
	Guide string
	// SkillFiles names every SKILL.md in the Worktree, relative to it.
	SkillFiles []string
	// Warnings name the submodules and LFS files that are missing, and why. Commit and CatchUp may add more.
	Warnings []string

	besideObjects []string

	checkout protocol.Checkout
	mirrors  mirror.Set
	baseSHA  string
	// found is the commit that the agent found checked out, and since is where StartRef pointed when that work was begun.
	found, since string
	// behind means that found is unpushed work which StartRef has moved away from.
	behind bool
	// head is the committed work, and leftovers is the last commit that was made of what the agent left.
	head, leftovers string
	// changed means that this attempt added to the work, and changedEarlier that it did before a CatchUp.
	changed, changedEarlier, rebased bool
	// clean is a second git directory, which the agent cannot change. The Change is made there,
	// so no hook, filter, lock or setting of the worktree's own takes part.
	clean     string
	maxBundle int
}

// Create fetches the Checkout and lays it out under dir, which must be absolute and without symbolic links.
func Create(ctx context.Context, dir string, mirrors mirror.Set, checkout protocol.Checkout, token string) (*Workspace, error) {
	baseRef := "refs/heads/" + checkout.BaseBranch
	fetched, err := mirrors.Fetch(ctx, checkout.Repository, token, checkout.StartRef, baseRef)
	if err != nil {
		return nil, err
	}
	w := &Workspace{
		Worktree: filepath.Join(dir, "worktree"), Objects: fetched.Objects, StartSHA: fetched.SHA[checkout.StartRef],
		checkout: checkout, baseSHA: fetched.SHA[baseRef], found: fetched.SHA[checkout.StartRef],
		mirrors: mirrors, since: fetched.SHA[checkout.StartRef],
		clean: filepath.Join(dir, "change.git"), maxBundle: maxBundleMB << 20,
	}
	w.Dir = w.Worktree
	if err := initialize(ctx, w.clean, true, w.Objects); err != nil {
		return nil, err
	}
	if w.Guide, err = w.readGuide(ctx, ""); err != nil {
		return nil, fmt.Errorf("read the instruction files on %s: %w", checkout.BaseBranch, err)
	}
	if checkout.Unpushed != nil {
		if err := w.restore(ctx, *checkout.Unpushed); err != nil {
			return nil, fmt.Errorf("the earlier Run's unpushed work cannot be restored; was its branch rewritten? %w", err)
		}
	}
	if err := w.furnish(ctx, "read-tree", "--reset", "-u", w.found); err != nil {
		return nil, err
	}
	w.SkillFiles, err = w.findSkillFiles(ctx)
	return w, err
}

// furnish makes the worktree's git directory, and fills its index with the given command.
func (w *Workspace) furnish(ctx context.Context, fill ...string) error {
	if err := initialize(ctx, w.Worktree, false, w.Objects, filepath.Join(w.clean, "objects")); err != nil {
		return err
	}
	return runAll(ctx, git.Repo{Dir: w.Worktree}, append(w.refs(),
		[]string{"config", "--", "user.name", w.checkout.Author.Name},
		[]string{"config", "--", "user.email", w.checkout.Author.Email},
		[]string{"config", "gc.auto", "0"},
		// `git rebase --continue` would wait for an editor.
		[]string{"config", "core.editor", "true"},
		fill,
	)...)
}

// refs returns the commands that set the worktree's branches.
func (w *Workspace) refs() [][]string {
	branch := "refs/heads/" + w.checkout.Branch
	return [][]string{
		{"update-ref", "refs/remotes/origin/" + w.checkout.Branch, w.StartSHA},
		{"update-ref", "refs/remotes/origin/" + w.checkout.BaseBranch, w.baseSHA},
		{"update-ref", branch, cmp.Or(w.head, w.found)},
		{"symbolic-ref", "HEAD", branch},
	}
}

func runAll(ctx context.Context, repo git.Repo, commands ...[]string) error {
	for _, args := range commands {
		if _, err := repo.Run(ctx, args...); err != nil {
			return err
		}
	}
	return nil
}

func initialize(ctx context.Context, dir string, bare bool, objects ...string) error {
	args, gitDir := []string{"init", "--quiet", "--template=", dir}, filepath.Join(dir, ".git")
	if bare {
		args, gitDir = append(args, "--bare"), dir
	}
	if _, err := (git.Repo{Dir: filepath.Dir(dir)}).Run(ctx, args...); err != nil {
		return err
	}
	return borrow(gitDir, objects...)
}

// borrow names the objects folders that a git directory may read.
func borrow(gitDir string, objects ...string) error {
	return os.WriteFile(filepath.Join(gitDir, "objects", "info", "alternates"), []byte(strings.Join(objects, "\n")+"\n"), 0o600)
}

func (w *Workspace) restore(ctx context.Context, change protocol.Change) error {
	bundle := filepath.Join(w.clean, "unpushed.bundle")
	if err := os.WriteFile(bundle, change.Bundle, 0o600); err != nil {
		return err
	}
	repo := git.Repo{Dir: w.clean}
	_, err := repo.Run(ctx, "bundle", "unbundle", bundle)
	if err != nil {
		return err
	}
	if w.found, err = repo.Run(ctx, "rev-parse", "--verify", "--end-of-options", change.HeadSHA+"^{commit}"); err != nil {
		return err
	}
	contains := func(tip, commit string) bool {
		_, err := repo.Run(ctx, "merge-base", "--is-ancestor", "--end-of-options", commit, tip)
		return err == nil
	}
	w.since = cmp.Or(w.checkout.Since, w.StartSHA)
	w.behind = !contains(w.found, w.StartSHA) || !contains(w.StartSHA, w.since)
	return nil
}

// Remove deletes a folder that an agent has worked in, with any read-only folders such as Go's module cache.
func Remove(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	// WalkDir follows no link, and visits a folder before it reads it.
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(dir)
}
