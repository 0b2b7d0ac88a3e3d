package workspace

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"pilotfish/runner/git"
	"pilotfish/runner/protocol"
)

// findClone checks the Checkout's Directory, which is a person's clone, and returns its real path.
func (on Computer) findClone(ctx context.Context, checkout protocol.Checkout) (string, error) {
	if on.Sandbox == "container" {
		return "", errors.New("this Computer runs agents in containers. Bind the Agent to another Computer")
	}
	dir, err := filepath.EvalSymlinks(checkout.Directory)
	if err != nil || !filepath.IsAbs(dir) {
		return "", fmt.Errorf("this Computer has no such folder. Clone %s there", checkout.Repository.Name)
	}
	if !slices.ContainsFunc(on.Roots, func(root string) bool {
		root, err := filepath.EvalSymlinks(root)
		return err == nil && protocol.Within(dir, root)
	}) {
		return "", fmt.Errorf("%s is outside the directories that this Computer allows. Add it to runner.directories", dir)
	}
	if protocol.Within(on.Trees, dir) {
		return "", errors.New("the runner's own data is inside it. Move one of the two")
	}
	if !exists(filepath.Join(dir, ".git")) {
		return "", fmt.Errorf("it has no .git. Clone %s there", checkout.Repository.Name)
	}
	// The clone's settings can start programs, so git is asked nothing else there.
	settings, err := git.Repo{Dir: dir}.Run(ctx, "config", "--local", "--includes", "-z", "--list")
	if err != nil {
		return "", fmt.Errorf("git cannot read its config, which must belong to the runner's user: %w", err)
	}
	if !hasRemote(settings, checkout.Repository.CloneURL) {
		return "", fmt.Errorf("it is not a clone of %s: none of its remotes is %s. Correct the remote, or the Agent's pool",
			checkout.Repository.Name, checkout.Repository.CloneURL)
	}
	return dir, nil
}

// hasRemote reports whether a listed git config names the repository, over whichever protocol.
func hasRemote(settings, cloneURL string) bool {
	place := func(address string) string {
		if !strings.Contains(address, "://") {
			address = scpLike.ReplaceAllString(address, "ssh://$1/$2")
		}
		parsed, err := url.Parse(strings.ToLower(address))
		if err != nil {
			return address
		}
		return parsed.Hostname() + strings.TrimSuffix(strings.TrimRight(parsed.Path, "/"), ".git")
	}
	return slices.ContainsFunc(split(settings), func(setting string) bool {
		key, value, _ := strings.Cut(setting, "\n")
		return strings.HasPrefix(key, "remote.") && strings.HasSuffix(key, ".url") && place(value) == place(cloneURL)
	})
}
