package fakegithub

import (
	"fmt"
	"slices"
	"time"
)

// Comment is a snapshot of a comment on an issue or in a pull request's conversation.
type Comment struct {
	ID                   int64
	Author, Body, URL    string
	History              []string // the earlier bodies, oldest first
	Reactions            []Reaction
	CreatedAt, UpdatedAt time.Time
}

func (c *Comment) snapshot() Comment {
	comment := *c
	comment.History, comment.Reactions = slices.Clone(c.History), slices.Clone(c.Reactions)
	return comment
}

func (r *Repo) findComment(id int64) (*thread, *Comment) {
	for _, t := range r.threads {
		if c := firstWhere(t.comments, func(c *Comment) bool { return c.ID == id }); c != nil {
			return t, c
		}
	}
	return nil, nil
}

func (r *Repo) mustFindComment(id int64) (*thread, *Comment) {
	t, c := r.findComment(id)
	if c == nil {
		panic(fmt.Sprintf("fakegithub: %s has no comment %d", r.Name, id))
	}
	return t, c
}

func (r *Repo) announceComment(t *thread, c *Comment, by string, e object) {
	t.UpdatedAt = r.s.Now()
	r.emit("issue_comment", by, e.with(object{"issue": r.wireIssue(t), "comment": r.wireComment(t, c)}))
}

// Comments lists the comments of an issue or a pull request, oldest first.
func (r *Repo) Comments(number int) []Comment {
	defer r.s.view()()
	return renderAll(r.mustFind(number).comments, (*Comment).snapshot)
}

// Comment posts a comment.
func (r *Repo) Comment(by string, number int, body string) Comment {
	defer r.s.change()()
	return r.addComment(r.mustFind(number), by, body).snapshot()
}

func (t *thread) commentURL(id int64) string { return fmt.Sprintf("%s#issuecomment-%d", t.URL, id) }

func (r *Repo) addComment(t *thread, by, body string) *Comment {
	id, now := r.s.nextID(), r.s.Now()
	c := &Comment{ID: id, Author: r.s.user(by).Login, Body: body, URL: t.commentURL(id), CreatedAt: now, UpdatedAt: now}
	t.comments = append(t.comments, c)
	r.announceComment(t, c, by, object{"action": "created"})
	return c
}

// EditComment replaces a comment's body. The editor need not be its author.
func (r *Repo) EditComment(by string, id int64, body string) {
	defer r.s.change()()
	t, c := r.mustFindComment(id)
	r.editComment(t, c, by, body)
}

func (r *Repo) editComment(t *thread, c *Comment, by, body string) {
	if old := c.Body; old != body {
		c.History, c.Body, c.UpdatedAt = append(c.History, c.Body), body, r.s.Now()
		r.announceComment(t, c, by, object{"action": "edited", "changes": object{"body": was(old)}})
	}
}

// DeleteComment deletes a comment.
func (r *Repo) DeleteComment(by string, id int64) {
	defer r.s.change()()
	t, c := r.mustFindComment(id)
	t.comments = slices.DeleteFunc(t.comments, func(other *Comment) bool { return other == c })
	r.announceComment(t, c, by, object{"action": "deleted"})
}
