package github

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	gh "github.com/google/go-github/v66/github"
)

// NewIssue describes an issue to open.
type NewIssue struct {
	Title, Body       string
	Labels, Assignees []string
}

// CreateIssue is not idempotent. After an error of unknown effect, call FindIssue first.
// It is refused if one of the assignees cannot be assigned.
func (r *Repo) CreateIssue(ctx context.Context, n NewIssue) (Issue, error) {
	want := &gh.IssueRequest{Title: &n.Title, Body: &n.Body}
	if len(n.Labels) > 0 {
		want.Labels = &n.Labels
	}
	if len(n.Assignees) > 0 {
		want.Assignees = &n.Assignees
	}
	made, err := write(ctx, r, func(c *gh.Client) (*gh.Issue, *gh.Response, error) {
		return c.Issues.Create(ctx, r.owner, r.name, want)
	})
	if err != nil {
		return Issue{}, err
	}
	return toIssue(made), nil
}

// FindIssue returns the App's oldest issue, open or closed, whose body starts with marker, or nil.
// It looks at those made or changed since then, by GitHub's clock. It lists, because search lags.
func (r *Repo) FindIssue(ctx context.Context, marker string, since time.Time) (*Issue, error) {
	slug, err := r.in.app.appSlug(ctx)
	if err != nil {
		return nil, err
	}
	return first(ctx, r, func(c *gh.Client, page gh.ListOptions) ([]*gh.Issue, *gh.Response, error) {
		return c.Issues.ListByRepo(ctx, r.owner, r.name, &gh.IssueListByRepoOptions{
			State: "all", Creator: botLogin(slug), Since: since.UTC(), Sort: "created", Direction: "asc", ListOptions: page,
		})
	}, toIssue, func(i Issue) bool { return !i.IsPull && i.Author.isApp(slug) && strings.HasPrefix(i.Body, marker) })
}

// CloseIssue closes an issue as not planned. Repeating it is harmless.
func (r *Repo) CloseIssue(ctx context.Context, number int) error {
	_, err := write(ctx, r, func(c *gh.Client) (*gh.Issue, *gh.Response, error) {
		return c.Issues.Edit(ctx, r.owner, r.name, number, &gh.IssueRequest{State: new("closed"), StateReason: new("not_planned")})
	})
	return err
}

// AddSubIssue takes the child's id, not its number. Repeating it is harmless.
// It returns ErrNotFound on an Enterprise Server that has no sub-issues.
func (r *Repo) AddSubIssue(ctx context.Context, parent int, childID int64) error {
	path := r.path("issues/%d/sub_issues", parent)
	_, err := write(ctx, r, direct[struct{}](ctx, http.MethodPost, path, map[string]int64{"sub_issue_id": childID}))
	if !refusedWith(err, "") {
		return err
	}
	// A repeat and a child of another parent are refused in much the same words.
	children, listErr := collect(ctx, r, listAt[*gh.Issue](ctx, path), (*gh.Issue).GetID)
	if listErr != nil || slices.Contains(children, childID) {
		return listErr
	}
	return err
}
