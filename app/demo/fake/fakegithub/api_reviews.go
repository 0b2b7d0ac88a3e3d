package fakegithub

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	gh "github.com/google/go-github/v66/github"
)

type wireLink struct {
	Href string `json:"href"`
}

type wireLinks struct {
	Self wireLink `json:"self,omitzero"`
	HTML wireLink `json:"html"`
	Pull wireLink `json:"pull_request"`
}

type wireReview struct {
	gh.PullRequestReview
	State string    `json:"state"`
	Body  *string   `json:"body"`
	Links wireLinks `json:"_links"`
}

func (r *Repo) wireReview(t *thread, v *Review) *wireReview {
	return &wireReview{
		State: strings.ToUpper(v.State), Body: &v.Body, Links: wireLinks{HTML: wireLink{v.URL}, Pull: wireLink{r.pullURL(t)}},
		PullRequestReview: gh.PullRequestReview{
			ID: &v.ID, NodeID: new(nodeID("PRR", v.ID)), User: r.s.wireUser(v.Author), CommitID: &v.CommitSHA, HTMLURL: &v.URL,
			PullRequestURL: new(r.pullURL(t)), SubmittedAt: stamp(v.SubmittedAt), AuthorAssociation: new(r.association(v.Author)),
		},
	}
}

type wireReviewComment struct {
	gh.PullRequestComment
	Links wireLinks `json:"_links"`
}

func (r *Repo) wireReviewComment(t *thread, c *ReviewComment) *wireReviewComment {
	api := fmt.Sprintf("%s/pulls/comments/%d", r.apiURL(), c.ID)
	w := &wireReviewComment{
		Links: wireLinks{Self: wireLink{api}, HTML: wireLink{c.URL}, Pull: wireLink{r.pullURL(t)}},
		PullRequestComment: gh.PullRequestComment{
			ID: &c.ID, NodeID: new(nodeID("PRRC", c.ID)), PullRequestReviewID: &c.ReviewID, URL: &api, HTMLURL: &c.URL,
			PullRequestURL: new(r.pullURL(t)), Body: &c.Body, User: r.s.wireUser(c.Author), AuthorAssociation: new(r.association(c.Author)),
			Path: &c.Path, DiffHunk: &c.Hunk, Side: new("RIGHT"), SubjectType: new("line"), OriginalLine: &c.originalLine,
			CommitID: &c.commit, OriginalCommitID: &c.commit,
			Reactions: new(rollUp(api, c.Reactions)), CreatedAt: stamp(c.CreatedAt), UpdatedAt: stamp(c.UpdatedAt),
		},
	}
	if c.Line != 0 {
		w.Line, w.CommitID = &c.Line, &t.pull.headSHA
	}
	if c.InReplyTo != 0 {
		w.InReplyTo = &c.InReplyTo
	}
	return w
}

func listReviews(c *call) *response {
	visible := slices.DeleteFunc(slices.Clone(c.thread.pull.reviews), func(v *Review) bool { return v.State == Pending && v.Author != c.actor() })
	return page(c, visible, func(v *Review) *wireReview { return c.repo.wireReview(c.thread, v) })
}

var reviewStates = map[string]string{"": Pending, "APPROVE": Approved, "REQUEST_CHANGES": ChangesRequested, "COMMENT": Commented}

func createReview(c *call) *response {
	var in gh.PullRequestReviewRequest
	if bad := c.decode(&in); bad != nil {
		return bad
	}
	var comments []InlineComment
	for _, draft := range in.Comments {
		if draft.Position != nil || draft.StartLine != nil || draft.GetSide() == "LEFT" {
			return refuse(http.StatusNotImplemented, "The stand-in takes comments on single lines of the new version only")
		}
		comments = append(comments, InlineComment{Path: draft.GetPath(), Line: draft.GetLine(), Body: draft.GetBody()})
	}
	want := Review{Author: c.actor(), State: reviewStates[in.GetEvent()], Body: in.GetBody(), CommitSHA: in.GetCommitID()}
	review, bad := c.repo.review(c.thread, want, comments)
	if bad != nil {
		return bad
	}
	return answer(http.StatusOK, c.repo.wireReview(c.thread, review))
}

func listReviewComments(c *call) *response {
	return page(c, c.thread.pull.inline, func(comment *ReviewComment) *wireReviewComment { return c.repo.wireReviewComment(c.thread, comment) })
}

func getReviewComment(c *call) *response {
	return answer(http.StatusOK, c.repo.wireReviewComment(c.thread, c.inline))
}

func updateReviewComment(c *call) *response {
	body, bad := c.commentBody()
	if bad != nil {
		return bad
	}
	c.inline.Body = body
	return getReviewComment(c)
}

func reactToReviewComment(c *call) *response { return c.react(&c.inline.Reactions) }

func createReply(c *call) *response {
	body, bad := c.commentBody()
	if bad != nil {
		return bad
	}
	if c.inline.InReplyTo != 0 {
		return invalid(detail{Resource: "PullRequestReviewComment", Code: "invalid", Field: "in_reply_to"})
	}
	return answer(http.StatusCreated, c.repo.wireReviewComment(c.thread, c.repo.reply(c.thread, c.inline, BotLogin, body)))
}
