package github

import (
	"context"
	"strings"
)

// Serves reports whether the App works for the owner of a repository, or for an account. Anyone can install
// a public App, so that is only its own owner and those that the Options name.
func (a *App) Serves(ctx context.Context, repoOrAccount string) (bool, error) {
	account, _, _ := strings.Cut(repoOrAccount, "/")
	if a.named == nil || a.named(account) {
		return true, nil
	}
	if a.owner.Load() == nil {
		if _, err := a.Describe(ctx); err != nil {
			return false, err
		}
	}
	return strings.EqualFold(account, *a.owner.Load()), nil
}
