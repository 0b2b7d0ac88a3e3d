package fakegithub

import (
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
)

// draftMutation and threadsQuery are all the GraphQL that the stand-in knows.
var draftMutation = regexp.MustCompile(`^mutation\s*\w*\s*\(\$(\w+):\s*ID!\)\s*\{\s*(markPullRequestReadyForReview|convertPullRequestToDraft)` +
	`\(input:\s*\{\s*pullRequestId:\s*\$(\w+)\s*\}\)\s*\{\s*pullRequest\s*\{\s*isDraft\s*\}\s*\}\s*\}$`)

type graphqlRequest struct {
	Query     string           `json:"query"`
	Variables graphqlVariables `json:"variables"`
}

type graphqlVariables struct {
	ID, Owner, Name, After string
	Number                 int
}

type graphqlReply struct {
	Data   map[string]draftResult `json:"data"` // by mutation
	Errors []graphqlError         `json:"errors,omitempty"`
}

type draftResult struct {
	PullRequest struct {
		IsDraft bool `json:"isDraft"`
	} `json:"pullRequest"`
}

type graphqlError struct {
	Type    string `json:"type,omitempty"`
	Message string `json:"message"`
}

// graphqlFailure has status 200, as on GitHub.
func graphqlFailure(kind, message string) *response {
	return answer(http.StatusOK, graphqlReply{Errors: []graphqlError{{Type: kind, Message: message}}})
}

func serveGraphQL(c *call) *response {
	var in graphqlRequest
	if bad := c.decode(&in); bad != nil {
		return bad
	}
	if parts := threadsQuery.FindStringSubmatch(strings.Join(strings.Fields(in.Query), "")); parts != nil {
		size, _ := strconv.Atoi(parts[1])
		return listThreads(c, in.Variables, size)
	}
	parts := draftMutation.FindStringSubmatch(in.Query)
	if parts == nil || parts[1] != "id" || parts[3] != "id" {
		return graphqlFailure("", "The stand-in knows only reviewThreads, markPullRequestReadyForReview and convertPullRequestToDraft")
	}
	return mutateDraft(c, parts[2], in.Variables.ID)
}

func mutateDraft(c *call, name, id string) *response {
	draft := name == "convertPullRequestToDraft"
	r, t := c.s.findPullNode(id)
	switch {
	case t == nil || (r.private && !c.token.covers(r)):
		return graphqlFailure("NOT_FOUND", fmt.Sprintf("Could not resolve to a node with the global id of '%s'", id))
	case !c.token.can(r, "pull_requests=write") || !c.token.can(r, "contents=write") || r.archived:
		return graphqlFailure("FORBIDDEN", notAccessible)
	case !t.Open:
		return graphqlFailure("UNPROCESSABLE", "Pull request is closed")
	case draft && r.noDrafts:
		return graphqlFailure("UNPROCESSABLE", draftsUnsupported)
	}
	r.setDraft(t, BotLogin, draft)
	var result draftResult
	result.PullRequest.IsDraft = draft
	return answer(http.StatusOK, graphqlReply{Data: map[string]draftResult{name: result}})
}

func (s *Server) findPullNode(id string) (*Repo, *thread) {
	for _, r := range s.repos {
		for _, t := range r.pulls() {
			if t.pull.nodeID() == id {
				return r, t
			}
		}
	}
	return nil, nil
}
