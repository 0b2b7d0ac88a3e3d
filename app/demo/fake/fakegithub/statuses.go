package fakegithub

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"
)

// commitStatus is the latest state of one context on a commit.
type commitStatus struct {
	id                               int64
	sha, context, state, description string
	at                               time.Time
}

// SetStatus reports a commit status, as CI services that have no check runs do. It replaces the context's earlier one.
func (r *Repo) SetStatus(sha, context, state, description string) {
	defer r.s.change()()
	status := commitStatus{r.s.nextID(), sha, context, state, description, r.s.Now()}
	r.statuses = append(slices.DeleteFunc(r.statuses, func(old commitStatus) bool { return old.sha == sha && old.context == context }), status)
	branches := []object{}
	for _, name := range slices.Sorted(maps.Keys(r.heads)) {
		if _, err := r.git("merge-base", "--is-ancestor", sha, r.heads[name]); err == nil {
			branches = append(branches, object{"name": name, "commit": object{"sha": r.heads[name]}, "protected": false})
		}
	}
	r.emit("status", "ci[bot]", r.wireStatus(status).with(object{"sha": sha, "name": r.Name, "branches": branches[:min(len(branches), 10)]}))
}

func (r *Repo) wireStatus(s commitStatus) object {
	return object{
		"id": s.id, "node_id": nodeID("SC", s.id), "state": s.state, "context": s.context, "description": orNull(s.description),
		"target_url": nil, "avatar_url": nil, "url": r.apiURL() + "/statuses/" + s.sha, "created_at": stamp(s.at), "updated_at": stamp(s.at),
	}
}

// getCombinedStatus calls a commit with no statuses pending, as GitHub does.
func getCombinedStatus(c *call) *response {
	r := c.repo
	sha := cmp.Or(r.heads[c.Params["ref"]], c.Params["ref"])
	if !r.hasCommit(sha) {
		return notFound()
	}
	found := slices.DeleteFunc(slices.Clone(r.statuses), func(s commitStatus) bool { return s.sha != sha })
	state := "success"
	if slices.ContainsFunc(found, func(s commitStatus) bool { return s.state == "failure" || s.state == "error" }) {
		state = "failure"
	} else if len(found) == 0 || slices.ContainsFunc(found, func(s commitStatus) bool { return s.state == "pending" }) {
		state = "pending"
	}
	commit := fmt.Sprintf("%s/commits/%s", r.apiURL(), sha)
	return answer(http.StatusOK, object{
		"state": state, "sha": sha, "total_count": len(found), "statuses": renderAll(onPage(c, found), r.wireStatus),
		"repository": r.wireRepo(), "commit_url": commit, "url": commit + "/status",
	})
}
