package fakegithub

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"

	gh "github.com/google/go-github/v66/github"
)

func (r *Repo) wireLabel(name string) object {
	if r.labelIDs[name] == 0 {
		r.labelIDs[name] = r.s.nextID()
	}
	id := r.labelIDs[name]
	return object{
		"id": id, "node_id": nodeID("LA", id), "url": r.apiURL() + "/labels/" + url.PathEscape(name), "name": name,
		"description": "", "color": "ededed", "default": false, "archived_at": nil, "archived_by": nil,
	}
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
func (r *Repo) wireThread(t *thread) object {
	return object{
		"id": t.ID, "node_id": nodeID("I", t.ID), "number": t.Number, "url": r.issueURL(t), "html_url": t.URL, "comments_url": r.issueURL(t) + "/comments",
		"title": t.Title, "body": orNull(t.Body), "user": r.s.wireUser(t.Author), "author_association": r.association(t.Author),
		"state": t.state(), "locked": false, "active_lock_reason": nil, "milestone": nil, "labels": renderAll(t.Labels, r.wireLabel),
		"assignee": r.s.wireUser(cmp.Or(t.Assignees...)), "assignees": renderAll(t.Assignees, r.s.wireUser),
		"created_at": stamp(t.CreatedAt), "updated_at": stamp(t.UpdatedAt), "closed_at": stamp(t.closedAt),
	}
}

func (r *Repo) wireIssue(t *thread) object {
	api := r.issueURL(t)
	w := r.wireThread(t).with(object{
		"repository_url": r.apiURL(), "labels_url": api + "/labels{/name}", "events_url": api + "/events",
		"state_reason": orNull(t.StateReason), "comments": len(t.comments), "reactions": rollUp(api, t.Reactions),
	})
	if t.pull != nil {
		web := below(t.URL)
		w["node_id"], w["draft"] = t.pull.nodeID(), t.pull.draft
		w["pull_request"] = gh.PullRequestLinks{URL: new(r.pullURL(t)), HTMLURL: web(""), DiffURL: web(".diff"), PatchURL: web(".patch"), MergedAt: t.mergedAt()}
	}
	return w
}

func (t *thread) mergedAt() *gh.Timestamp {
	if t.pull.mergeSHA == "" {
		return nil
	}
	return stamp(t.closedAt)
}

func rollUp(subjectURL string, reactions []Reaction) object {
	count := map[string]int{}
	for _, r := range reactions {
		count[r.Content]++
	}
	w := object{"url": subjectURL + "/reactions", "total_count": len(reactions)}
	for _, name := range reactionNames {
		w[name] = count[name]
	}
	return w
}

func (s *Server) wireReaction(r Reaction) object {
	return object{"id": r.ID, "node_id": nodeID("REA", r.ID), "user": s.wireUser(r.By), "content": r.Content, "created_at": stamp(r.CreatedAt)}
}

// wireAnyComment is what comments in the conversation and on the diff have in common.
func (r *Repo) wireAnyComment(c *Comment, kind, api string) object {
	return object{
		"id": c.ID, "node_id": nodeID(kind, c.ID), "url": api, "html_url": c.URL, "body": c.Body,
		"user": r.s.wireUser(c.Author), "author_association": r.association(c.Author),
		"reactions": rollUp(api, c.Reactions), "created_at": stamp(c.CreatedAt), "updated_at": stamp(c.UpdatedAt),
	}
}

func (r *Repo) wireComment(t *thread, c *Comment) object {
	w := r.wireAnyComment(c, "IC", fmt.Sprintf("%s/issues/comments/%d", r.apiURL(), c.ID))
	w["issue_url"], w["performed_via_github_app"] = r.issueURL(t), nil
	if c.Author == BotLogin {
		w["performed_via_github_app"] = r.s.wireApp()
	}
	return w
}
