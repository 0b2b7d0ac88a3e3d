// Package workspace makes a Run's worktree, and turns what the agent left in it into a Change.
package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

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
	// StartSHA is where the Checkout's StartRef pointed.
	StartSHA string
	// Guide is the repository's instruction files, as the base branch has them.
	Guide string
	// SkillFiles names every SKILL.md in the Worktree, relative to it.
	SkillFiles []string

	besideObjects []string

	checkout protocol.Checkout
	baseSHA  string
	// found is the commit that the agent found checked out.
	found string
	// clean is a second git directory, which the agent never sees. The Change is made there,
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
		clean: filepath.Join(dir, "change.git"), maxBundle: maxBundleMB << 20,
	}
	w.Dir = w.Worktree
	if err := errors.Join(
		initialize(ctx, w.Worktree, false, w.Objects),
		initialize(ctx, w.clean, true, w.Objects),
	); err != nil {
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
	for _, args := range [][]string{
		{"config", "--", "user.name", checkout.Author.Name},
		{"config", "--", "user.email", checkout.Author.Email},
		{"config", "gc.auto", "0"},
		{"update-ref", "refs/remotes/origin/" + checkout.BaseBranch, w.baseSHA},
		{"symbolic-ref", "HEAD", "refs/heads/" + checkout.Branch},
		{"reset", "--quiet", "--hard", w.found, "--"},
	} {
		if _, err := (git.Repo{Dir: w.Worktree}).Run(ctx, args...); err != nil {
			return nil, err
		}
	}
	w.SkillFiles, err = w.findSkillFiles(ctx)
	return w, err
}

func initialize(ctx context.Context, dir string, bare bool, objects string) error {
	args, gitDir := []string{"init", "--quiet", "--template=", dir}, filepath.Join(dir, ".git")
	if bare {
		args, gitDir = append(args, "--bare"), dir
	}
	if _, err := (git.Repo{Dir: filepath.Dir(dir)}).Run(ctx, args...); err != nil {
		return err
	}
	return borrow(gitDir, objects+"\n")
}

// borrow names, one on each line, the objects folders that a git directory may read.
func borrow(gitDir, lines string) error {
	return os.WriteFile(filepath.Join(gitDir, "objects", "info", "alternates"), []byte(lines), 0o600)
}

func (w *Workspace) restore(ctx context.Context, change protocol.Change) error {
	bundle := filepath.Join(w.clean, "unpushed.bundle")
	if err := os.WriteFile(bundle, change.Bundle, 0o600); err != nil {
		return err
	}
	for _, dir := range []string{w.Worktree, w.clean} {
		if _, err := (git.Repo{Dir: dir}).Run(ctx, "bundle", "unbundle", bundle); err != nil {
			return err
		}
	}
	var err error
	w.found, err = git.Repo{Dir: w.clean}.Run(ctx, "rev-parse", "--verify", "--end-of-options", change.HeadSHA+"^{commit}")
	return err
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
