package fakegithub

import (
	"fmt"
	"net/url"
	"strings"

	gh "github.com/google/go-github/v66/github"
)

type wireLabel struct {
	ID          int64  `json:"id"`
	NodeID      string `json:"node_id"`
	URL         string `json:"url"`
	Name        string `json:"name"`
	Description string `json:"description"`
	Color       string `json:"color"`
	Default     bool   `json:"default"`
	ArchivedAt  null   `json:"archived_at"`
	ArchivedBy  null   `json:"archived_by"`
}

func (r *Repo) wireLabel(name string) *wireLabel {
	if r.labelIDs[name] == 0 {
		r.labelIDs[name] = r.s.nextID()
	}
	id := r.labelIDs[name]
	return &wireLabel{ID: id, NodeID: nodeID("LA", id), URL: r.apiURL() + "/labels/" + url.PathEscape(name), Name: name, Color: "ededed"}
}

func (t *thread) state() string {
	if t.Open {
		return "open"
	}
	return "closed"
}

func (r *Repo) issueURL(t *thread) string { return fmt.Sprintf("%s/issues/%d", r.apiURL(), t.Number) }

func (r *Repo) pullURL(t *thread) string { return fmt.Sprintf("%s/pulls/%d", r.apiURL(), t.Number) }

// association, as on GitHub, says nothing about the level of access.
func (r *Repo) association(login string) string {
	switch {
	case strings.EqualFold(login, r.owner):
		return "OWNER"
	case r.role(login) != None:
		return "COLLABORATOR"
	default:
		return "NONE"
	}
}

// wireThread is what issues and pull requests have in common.
type wireThread struct {
	ID                int64         `json:"id"`
	NodeID            string        `json:"node_id"`
	Number            int           `json:"number"`
	URL               string        `json:"url"`
	HTMLURL           string        `json:"html_url"`
	CommentsURL       string        `json:"comments_url"`
	Title             string        `json:"title"`
	Body              *string       `json:"body"`
	User              *gh.User      `json:"user"`
	AuthorAssociation string        `json:"author_association"`
	State             string        `json:"state"`
	Locked            bool          `json:"locked"`
	ActiveLockReason  null          `json:"active_lock_reason"`
	Labels            []*wireLabel  `json:"labels"`
	Assignee          *gh.User      `json:"assignee"`
	Assignees         []*gh.User    `json:"assignees"`
	Milestone         null          `json:"milestone"`
	CreatedAt         *gh.Timestamp `json:"created_at"`
	UpdatedAt         *gh.Timestamp `json:"updated_at"`
	ClosedAt          *gh.Timestamp `json:"closed_at"`
}

func (r *Repo) wireThread(t *thread) wireThread {
	w := wireThread{
		ID: t.ID, NodeID: nodeID("I", t.ID), Number: t.Number, URL: r.issueURL(t), HTMLURL: t.URL, CommentsURL: r.issueURL(t) + "/comments",
		Title: t.Title, Body: orNull(t.Body), User: r.s.wireUser(t.Author), AuthorAssociation: r.association(t.Author), State: t.state(),
		Labels: renderAll(t.Labels, r.wireLabel), Assignees: renderAll(t.Assignees, r.s.wireUser),
		CreatedAt: stamp(t.CreatedAt), UpdatedAt: stamp(t.UpdatedAt), ClosedAt: stamp(t.closedAt),
	}
	if len(w.Assignees) > 0 {
		w.Assignee = w.Assignees[0]
	}
	return w
}

type wireIssue struct {
	wireThread
	BodyHTML      *string              `json:"body_html,omitempty"`
	RepositoryURL string               `json:"repository_url"`
	LabelsURL     string               `json:"labels_url"`
	EventsURL     string               `json:"events_url"`
	StateReason   *string              `json:"state_reason"`
	Comments      int                  `json:"comments"`
	Reactions     gh.Reactions         `json:"reactions"`
	Draft         *bool                `json:"draft,omitempty"`
	PullRequest   *gh.PullRequestLinks `json:"pull_request,omitempty"`
}

func (r *Repo) wireIssue(t *thread) *wireIssue {
	api := r.issueURL(t)
	w := &wireIssue{
		wireThread: r.wireThread(t), RepositoryURL: r.apiURL(), LabelsURL: api + "/labels{/name}", EventsURL: api + "/events",
		StateReason: orNull(t.StateReason), Comments: len(t.comments), Reactions: rollUp(api, t.Reactions),
	}
	if t.pull != nil {
		web := below(t.URL)
		w.NodeID, w.Draft = t.pull.nodeID(), &t.pull.draft
		w.PullRequest = &gh.PullRequestLinks{URL: new(r.pullURL(t)), HTMLURL: web(""), DiffURL: web(".diff"), PatchURL: web(".patch"), MergedAt: t.mergedAt()}
	}
	return w
}

func (t *thread) mergedAt() *gh.Timestamp {
	if t.pull.mergeSHA == "" {
		return nil
	}
	return stamp(t.closedAt)
}

func rollUp(subjectURL string, reactions []Reaction) gh.Reactions {
	count := map[string]int{}
	for _, r := range reactions {
		count[r.Content]++
	}
	return gh.Reactions{
		URL: new(subjectURL + "/reactions"), TotalCount: new(len(reactions)), PlusOne: new(count["+1"]), MinusOne: new(count["-1"]),
		Laugh: new(count["laugh"]), Confused: new(count["confused"]), Heart: new(count["heart"]),
		Hooray: new(count["hooray"]), Rocket: new(count["rocket"]), Eyes: new(count["eyes"]),
	}
}

type wireReaction struct {
	gh.Reaction
	CreatedAt *gh.Timestamp `json:"created_at"`
}

func (s *Server) wireReaction(r Reaction) wireReaction {
	return wireReaction{
		Reaction:  gh.Reaction{ID: &r.ID, NodeID: new(nodeID("REA", r.ID)), User: s.wireUser(r.By), Content: &r.Content},
		CreatedAt: stamp(r.CreatedAt),
	}
}

type wireComment struct {
	gh.IssueComment
	BodyHTML *string  `json:"body_html,omitempty"`
	App      *wireApp `json:"performed_via_github_app"`
}

func (r *Repo) wireComment(t *thread, c *Comment) *wireComment {
	api := fmt.Sprintf("%s/issues/comments/%d", r.apiURL(), c.ID)
	w := &wireComment{IssueComment: gh.IssueComment{
		ID: &c.ID, NodeID: new(nodeID("IC", c.ID)), URL: &api, HTMLURL: &c.URL, IssueURL: new(r.issueURL(t)),
		Body: &c.Body, User: r.s.wireUser(c.Author), AuthorAssociation: new(r.association(c.Author)),
		Reactions: new(rollUp(api, c.Reactions)), CreatedAt: stamp(c.CreatedAt), UpdatedAt: stamp(c.UpdatedAt),
	}}
	if c.Author == BotLogin {
		w.App = r.s.wireApp()
	}
	return w
}
