package fakegithub

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// threadsQuery is matched with its white space taken out.
var threadsQuery = regexp.MustCompile(`^` + strings.Replace(regexp.QuoteMeta(
	`query($owner:String!,$name:String!,$number:Int!,$after:String){repository(owner:$owner,name:$name){pullRequest(number:$number){`+
		`reviewThreads(first:SIZE,after:$after){pageInfo{hasNextPageendCursor}nodes{isResolvedcomments(first:1){nodes{fullDatabaseId}}}}}}}`,
), "SIZE", `(100|[1-9]\d?)`, 1) + `$`)

type threadsReply struct {
	Data struct {
		Repository struct {
			Pull struct {
				Threads struct {
					PageInfo struct {
						More   bool    `json:"hasNextPage"`
						Cursor *string `json:"endCursor"`
					} `json:"pageInfo"`
					Nodes []threadNode `json:"nodes"`
				} `json:"reviewThreads"`
			} `json:"pullRequest"`
		} `json:"repository"`
	} `json:"data"`
}

type threadNode struct {
	Resolved bool `json:"isResolved"`
	Comments struct {
		Nodes [1]struct {
			ID int64 `json:"fullDatabaseId,string"`
		} `json:"nodes"`
	} `json:"comments"`
}

func listThreads(c *call, in graphqlVariables, size int) *response {
	r := c.s.findRepo(in.Owner + "/" + in.Name)
	if r == nil || (r.private && !c.token.covers(r)) {
		return graphqlFailure("NOT_FOUND", fmt.Sprintf("Could not resolve to a Repository with the name '%s/%s'.", in.Owner, in.Name))
	}
	if r.private && !c.token.can(r, "pull_requests=read") {
		return graphqlFailure("FORBIDDEN", notAccessible)
	}
	t := r.find(in.Number)
	if t == nil || t.pull == nil {
		return graphqlFailure("NOT_FOUND", fmt.Sprintf("Could not resolve to a PullRequest with the number of %d.", in.Number))
	}
	after, _ := strconv.ParseInt(in.After, 36, 64)
	firsts := slices.DeleteFunc(slices.Clone(t.pull.inline), func(c *ReviewComment) bool { return c.InReplyTo != 0 || c.ID <= after })
	var reply threadsReply
	threads := &reply.Data.Repository.Pull.Threads
	threads.PageInfo.More = len(firsts) > size
	threads.Nodes = renderAll(firsts[:min(size, len(firsts))], func(first *ReviewComment) (node threadNode) {
		threads.PageInfo.Cursor = new(strconv.FormatInt(first.ID, 36))
		node.Resolved, node.Comments.Nodes[0].ID = first.Resolved, first.ID
		return node
	})
	return answer(http.StatusOK, reply)
}
