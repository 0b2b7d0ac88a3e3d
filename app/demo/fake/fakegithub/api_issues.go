package fakegithub

import (
	"net/http"
	"slices"
	"strings"

	gh "github.com/google/go-github/v66/github"
)

func getIssue(c *call) *response { return c.rendered(c.repo.wireIssue(c.thread), c.thread.Body) }

func getComment(c *call) *response {
	return c.rendered(c.repo.wireComment(c.thread, c.comment), c.comment.Body)
}

func listComments(c *call) *response {
	return page(c, c.thread.comments, func(comment *Comment) object { return c.repo.wireComment(c.thread, comment) })
}

func (c *call) commentBody() (string, *response) {
	var in gh.IssueComment
	if bad := c.decode(&in); bad != nil {
		return "", bad
	}
	if strings.TrimSpace(in.GetBody()) == "" {
		return "", invalid(detail{Resource: "IssueComment", Code: "unprocessable", Field: "data", Message: "Body cannot be blank"})
	}
	return in.GetBody(), tooLong("IssueComment", "body", in.GetBody(), maxBody)
}

func createComment(c *call) *response {
	body, bad := c.commentBody()
	if bad != nil {
		return bad
	}
	return answer(http.StatusCreated, c.repo.wireComment(c.thread, c.repo.addComment(c.thread, BotLogin, body)))
}

func updateComment(c *call) *response {
	body, bad := c.commentBody()
	if bad != nil {
		return bad
	}
	c.repo.editComment(c.thread, c.comment, BotLogin, body)
	return answer(http.StatusOK, c.repo.wireComment(c.thread, c.comment))
}

func reactToIssue(c *call) *response { return c.react(&c.thread.Reactions) }

func reactToComment(c *call) *response { return c.react(&c.comment.Reactions) }

var reactionNames = []string{"+1", "-1", "laugh", "confused", "heart", "hooray", "rocket", "eyes"}

func (c *call) react(reactions *[]Reaction) *response {
	var in gh.Reaction
	if bad := c.decode(&in); bad != nil {
		return bad
	}
	if !slices.Contains(reactionNames, in.GetContent()) {
		return invalid(detail{Resource: "Reaction", Code: "invalid", Field: "content"})
	}
	for _, old := range *reactions {
		if old.By == BotLogin && old.Content == in.GetContent() {
			return answer(http.StatusOK, c.s.wireReaction(old))
		}
	}
	added := Reaction{ID: c.s.nextID(), By: BotLogin, Content: in.GetContent(), CreatedAt: c.s.Now()}
	*reactions = append(*reactions, added)
	return answer(http.StatusCreated, c.s.wireReaction(added))
}
