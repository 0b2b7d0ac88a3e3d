package github

import (
	"context"
	"net/http"

	gh "github.com/google/go-github/v66/github"
)

// graphqlPermissions is what the draft mutations need. Unlike REST, GraphQL does not say.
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

type graphqlRequest struct {
	Query     string            `json:"query"`
	Variables map[string]string `json:"variables"`
}

func (r *Repo) mutatePull(ctx context.Context, mutation string, p Pull) error {
	body := graphqlRequest{
		Query:     "mutation($id: ID!) { " + mutation + "(input: {pullRequestId: $id}) { pullRequest { isDraft } } }",
		Variables: map[string]string{"id": p.NodeID},
	}
	_, err := write(ctx, r, func(c *gh.Client) (any, *gh.Response, error) {
		req, err := c.NewRequest(http.MethodPost, r.in.app.graphqlURL, body)
		if err != nil {
			return nil, nil, err
		}
		var result struct {
			Errors []graphqlError `json:"errors"`
		}
		reply, err := c.Do(ctx, req, &result)
		if err == nil && len(result.Errors) > 0 {
			err = &result.Errors[0]
		}
		return nil, reply, err
	})
	return err
}
