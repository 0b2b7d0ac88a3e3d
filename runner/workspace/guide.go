package workspace

import (
	"context"
	"strconv"
	"strings"

	"pilotfish/agents/guide"
	"pilotfish/runner/git"
)

// readGuide reads from the mirror's objects, so neither the start ref nor an earlier Run's work has a say.
func (w *Workspace) readGuide(ctx context.Context, start string) (string, error) {
	repo := git.Repo{Dir: w.clean}
	listing, err := repo.Run(ctx, "ls-tree", "-r", "-z", "--long", w.baseSHA)
	if err != nil {
		return "", err
	}
	tree := guide.Tree{
		Start: start,
		Files: map[string]guide.File{},
		Read:  func(object string) (string, error) { return repo.Run(ctx, "cat-file", "blob", object) },
	}
	for entry := range strings.SplitSeq(listing, "\x00") {
		about, name, _ := strings.Cut(entry, "\t")
		if fields := strings.Fields(about); len(fields) == 4 && fields[1] == "blob" {
			size, err := strconv.Atoi(fields[3])
			if err != nil {
				return "", err
			}
			tree.Files[name] = guide.File{Object: fields[2], Size: size, Link: fields[0] == "120000"}
		}
	}
	return guide.Build(w.baseSHA, tree)
}

// findSkillFiles looks everywhere, since a symbolic link can make any folder a CLI's folder of skills.
// In a specified directory, an ignored file can be one too.
func (w *Workspace) findSkillFiles(ctx context.Context) ([]string, error) {
	listing, err := w.Repo().Run(ctx, "ls-files", "-z", "--cached", "--others", "--", ":(icase,glob)**/SKILL.md")
	return split(listing), err
}
