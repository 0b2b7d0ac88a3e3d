package fakegithub

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"
)

const maxSubIssues = 100

func (r *Repo) assignable(login string) bool {
	u, known := r.s.users[strings.ToLower(login)]
	return known && u.Type == "User" && r.role(login) != None
}

func createIssue(c *call) *response {
	var in NewIssue
	if bad := cmp.Or(c.decode(&in), checkText("Issue", in.Title, in.Body)); bad != nil {
		return bad
	}
	for i, login := range in.Assignees {
		if !c.repo.assignable(login) {
			return invalid(detail{Resource: "Issue", Code: "invalid", Field: "assignees"})
		}
		in.Assignees[i] = c.s.user(login).Login
	}
	return answer(http.StatusCreated, c.repo.wireIssue(c.repo.openIssue(BotLogin, in)))
}

func closeIssue(c *call) *response {
	var in struct {
		State  string
		Reason string `json:"state_reason"`
	}
	if bad := c.decode(&in); bad != nil {
		return bad
	} else if in.State != "closed" {
		return refuse(http.StatusNotImplemented, "The stand-in's API can only close an issue")
	}
	c.repo.close(c.thread, BotLogin, cmp.Or(in.Reason, Completed))
	return answer(http.StatusOK, c.repo.wireIssue(c.thread))
}

// listIssues includes pull requests, as on GitHub.
func listIssues(c *call) *response {
	state, creator := cmp.Or(c.Query.Get("state"), "open"), c.Query.Get("creator")
	since, err := time.Parse(time.RFC3339, c.Query.Get("since"))
	if err != nil && c.Query.Has("since") {
		return invalid(detail{Resource: "Issue", Code: "invalid", Field: "since"})
	}
	found := slices.DeleteFunc(slices.Clone(c.repo.threads), func(t *thread) bool {
		return t.deleted || (state != "all" && state != t.state()) || t.UpdatedAt.Before(since) || (creator != "" && !strings.EqualFold(creator, t.Author))
	})
	return page(c, c.sorted(found), c.repo.wireIssue)
}

// issuesWhere looks in every repository of the same owner.
func (r *Repo) issuesWhere(is func(*thread) bool) (found []placedIssue) {
	for _, repo := range r.s.repos {
		for _, t := range repo.threads {
			if repo.owner == r.owner && t.pull == nil && !t.deleted && is(t) {
				found = append(found, placedIssue{repo, t})
			}
		}
	}
	return found
}

type placedIssue struct {
	repo *Repo
	*thread
}

func (c *call) subIssues() []placedIssue {
	return c.repo.issuesWhere(func(t *thread) bool { return t.ParentID == c.thread.ID })
}

func listSubIssues(c *call) *response {
	if c.repo.noSubIssues {
		return notFound()
	}
	return page(c, c.subIssues(), func(i placedIssue) object { return i.repo.wireIssue(i.thread) })
}

func addSubIssue(c *call) *response {
	var in struct {
		ID int64 `json:"sub_issue_id"`
	}
	if bad := c.decode(&in); bad != nil {
		return bad
	}
	bad := func(reason string) *response {
		return refuse(http.StatusUnprocessableEntity, "An error occurred while adding the sub-issue to the parent issue. "+reason)
	}
	found := c.repo.issuesWhere(func(t *thread) bool { return t.ID == in.ID })
	switch {
	case c.repo.noSubIssues || c.thread.pull != nil || found == nil || !c.token.covers(found[0].repo):
		return notFound()
	case found[0].ParentID == c.thread.ID:
		return bad("Issue may not contain duplicate sub-issues and Sub issue may only have one parent")
	case found[0].ParentID != 0:
		return bad("Sub issue may only have one parent")
	case in.ID == c.thread.ID || in.ID == c.thread.ParentID:
		return bad("Sub issue may not create a circular dependency")
	case len(c.subIssues()) >= maxSubIssues:
		return bad("Parent cannot have more than 100 sub-issues")
	}
	found[0].ParentID = c.thread.ID
	return answer(http.StatusCreated, c.repo.wireIssue(c.thread))
}
