package github

import (
	"context"
	"net/http"

	gh "github.com/google/go-github/v66/github"
)

// Merge merges a pull request if its head is still sha. It returns *Refused with 409 if the head
// has moved, and with 405 if it cannot be merged. One already merged at sha is no error.
func (r *Repo) Merge(ctx context.Context, pull int, sha string) error {
	if sha == "" {
		// GitHub would merge whatever the head is by now.
		return &Refused{Status: http.StatusConflict, Message: "a merge must name the commit that was approved"}
	}
	methods, err := r.mergeMethods(ctx)
	for _, method := range methods {
		_, err = write(ctx, r, func(c *gh.Client) (*gh.PullRequestMergeResult, *gh.Response, error) {
			return c.PullRequests.Merge(ctx, r.owner, r.name, pull, "", &gh.PullRequestOptions{SHA: sha, MergeMethod: method})
		})
		if !methodRefused(err) {
			break
		}
	}
	if !refusedAs(err, http.StatusMethodNotAllowed, "") {
		return err
	}
	now, readErr := r.Pull(ctx, pull)
	if readErr != nil || now.Merged && now.HeadSHA == sha {
		return readErr
	}
	return err
}

// mergeMethods lists those that the repository's settings do not rule out.
// A merge commit comes first, because it keeps the approved commits as they are.
func (r *Repo) mergeMethods(ctx context.Context) ([]string, error) {
	repo, err := read(ctx, r, func(c *gh.Client) (*gh.Repository, *gh.Response, error) {
		return c.Repositories.Get(ctx, r.owner, r.name)
	})
	if err != nil {
		return nil, err
	}
	all := []string{"merge", "squash", "rebase"}
	var methods []string
	for i, allowed := range []*bool{repo.AllowMergeCommit, repo.AllowSquashMerge, repo.AllowRebaseMerge} {
		if allowed != nil && *allowed {
			methods = append(methods, all[i])
		}
	}
	if methods == nil {
		return all, nil // the settings are hidden from this token
	}
	return methods, nil
}

// methodRefused reports whether another method might pass. A branch's rules can be narrower than the settings.
func methodRefused(err error) bool {
	return refusedAs(err, http.StatusMethodNotAllowed, "are not allowed") || refusedAs(err, http.StatusMethodNotAllowed, "must not contain merge commits")
}
