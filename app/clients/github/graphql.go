package github

import (
	"context"
	"fmt"
	"net/http"

	gh "github.com/google/go-github/v66/github"
)

// graphqlPermissions is what the mutations need. Unlike REST, GraphQL does not say.
const graphqlPermissions = "pull_requests: write and contents: write"

// graphqlError is a failure that GraphQL reports inside a 200 reply.
type graphqlError struct {
	Type    string `json:"type"`
	Message string `json:"message"`
}

func (e *graphqlError) Error() string { return "GitHub GraphQL: " + e.Message }

// status is what REST would have answered.
func (e *graphqlError) status() int {
	switch e.Type {
	case "RATE_LIMITED", "RATE_LIMIT":
		return http.StatusTooManyRequests
	case "NOT_FOUND":
		return http.StatusNotFound
	case "FORBIDDEN", "INSUFFICIENT_SCOPES":
		return http.StatusForbidden
	case "UNPROCESSABLE":
		return http.StatusUnprocessableEntity
	default:
		return http.StatusInternalServerError
	}
}

type pageInfo struct {
	HasNextPage bool
	EndCursor   string
}

type graphqlReply[T any] struct {
	Data   T              `json:"data"`
	Errors []graphqlError `json:"errors"`
}

func graphql[T any](ctx context.Context, a *App, query string, variables any) request[T] {
	return func(c *gh.Client) (T, *gh.Response, error) {
		result, reply, err := direct[graphqlReply[T]](ctx, http.MethodPost, a.graphqlURL, map[string]any{"query": query, "variables": variables})(c)
		if err == nil && len(result.Errors) > 0 {
			err = &result.Errors[0]
		}
		return result.Data, reply, err
	}
}

func (r *Repo) mutatePull(ctx context.Context, mutation string, p Pull) error {
	query := "mutation($id: ID!) { " + mutation + "(input: {pullRequestId: $id}) { pullRequest { isDraft } } }"
	_, err := write(ctx, r, graphql[struct{}](ctx, r.in.app, query, map[string]string{"id": p.NodeID}))
	if err != nil {
		return fmt.Errorf("%s for %s/%s#%d: %w", mutation, r.owner, r.name, p.Number, err)
	}
	return nil
}
