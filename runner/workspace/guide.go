package workspace

import (
	"context"
	"fmt"
	"strconv"

	"pilotfish/agents/guide"
	"pilotfish/runner/git"
	"pilotfish/runner/lfs"
)

// loadGuide reads from the mirror's objects, so neither the start ref nor an earlier Run's work has a say.
func (w *Workspace) loadGuide(ctx context.Context, start string) (err error) {
	if w.Guide, err = w.readGuide(ctx, start); err != nil {
		return fmt.Errorf("read the instruction files on %s: %w", w.checkout.BaseBranch, err)
	}
	return nil
}

func (w *Workspace) readGuide(ctx context.Context, start string) (string, error) {
	repo := git.Repo{Dir: w.clean}
	listing, err := repo.Run(ctx, "ls-tree", "-r", "-z", w.baseSHA)
	if err != nil {
		return "", err
	}
	sizes := map[string]int{}
	tree := guide.Tree{
		Start: start,
		Files: map[string]guide.File{},
		Read:  func(object string) (string, error) { return repo.Run(ctx, "cat-file", "blob", object) },
		Size: func(object string) (int, error) {
			if size, ok := sizes[object]; ok {
				return size, nil
			}
			out, err := repo.Run(ctx, "cat-file", "-s", object)
			if err == nil {
				sizes[object], err = strconv.Atoi(out)
			}
			return sizes[object], err
		},
	}
	for _, file := range lfs.Entries(listing) {
		if file.Mode != gitlinkMode {
			tree.Files[file.Path] = guide.File{Object: file.Blob, Link: file.Mode == "120000"}
		}
	}
	return guide.Build(w.baseSHA, tree)
}

// findSkillFiles looks everywhere, since a symbolic link can make any folder a CLI's folder of skills.
// In a lasting tree, an ignored file can be one too.
func (w *Workspace) findSkillFiles(ctx context.Context) ([]string, error) {
	args := []string{"ls-files", "-z", "--cached"}
	if w.lasting != nil {
		args = append(args, "--others")
	}
	listing, err := w.Repo().Run(ctx, append(args, "--", ":(icase,glob)**/SKILL.md")...)
	return split(listing), err
}
