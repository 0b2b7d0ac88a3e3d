package fakegithub

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"
)

// broken answers for a fault of the stand-in itself.
func broken(err error) *response { return refuse(http.StatusInternalServerError, err.Error()) }

func getApp(c *call) *response { return answer(http.StatusOK, c.s.wireApp()) }

func listInstallations(c *call) *response { return page(c, c.s.installations, c.s.wireInstallation) }

func getInstallation(c *call) *response { return c.installation(c.namedInstallation()) }

func getRepoInstallation(c *call) *response { return c.installation(c.repo.in) }

func (c *call) installation(in *installation) *response {
	if in == nil {
		return notFound()
	}
	return answer(http.StatusOK, c.s.wireInstallation(in))
}

func getUser(c *call) *response {
	u, known := c.s.users[strings.ToLower(c.Params["username"])]
	if !known {
		return notFound()
	}
	return answer(http.StatusOK, c.s.wireProfile(u.Login))
}

// getRepo shows the merge settings only to a token that may write contents, as GitHub does.
func getRepo(c *call) *response {
	r, w := c.repo, c.repo.wireRepo()
	if c.token.can(r, "contents=write") {
		w["allow_merge_commit"], w["allow_squash_merge"], w["allow_rebase_merge"] = r.allows("merge"), r.allows("squash"), r.allows("rebase")
	}
	return answer(http.StatusOK, w)
}

func getPermission(c *call) *response {
	u, known := c.s.users[strings.ToLower(c.Params["username"])]
	if !known || u.Type == "Organization" {
		return refuse(http.StatusNotFound, c.Params["username"]+" is not a user")
	}
	role := c.repo.role(u.Login)
	if role == None && !c.repo.private && u.Type != "Bot" {
		role = Read
	}
	user := c.s.wireUser(u.Login)
	if user["role_name"] = ""; role != None {
		user["role_name"] = role
	}
	level := cmp.Or(map[Permission]Permission{Maintain: Write, Triage: Read}[role], role)
	return answer(http.StatusOK, object{"permission": level, "role_name": user["role_name"], "user": user})
}

func listCollaborators(c *call) *response {
	logins := slices.DeleteFunc(slices.Sorted(maps.Keys(c.s.users)), func(login string) bool { return c.repo.role(login) == None })
	return page(c, logins, func(login string) object {
		role := c.repo.role(login)
		return c.s.wireUser(login).with(object{"role_name": role, "permissions": object{"pull": true, "push": role.canWrite(), "admin": role == Admin}})
	})
}

func getBranch(c *call) *response {
	name := c.Params["branch"]
	sha := c.repo.heads[name]
	if sha == "" {
		return refuse(http.StatusNotFound, "Branch not found")
	}
	log, err := c.repo.Log(sha + "^!")
	if err != nil {
		return broken(err)
	}
	return answer(http.StatusOK, c.repo.wireBranch(name, log[0], slices.Contains(c.repo.protected, name)))
}

func listRepos(c *call) *response {
	found := slices.DeleteFunc(c.s.reposOf(c.token.in), func(r *Repo) bool { return !c.token.covers(r) })
	return answer(http.StatusOK, object{"total_count": len(found), "repositories": renderAll(onPage(c, found), (*Repo).wireRepo)})
}

func checkAssignee(c *call) *response {
	if !c.repo.assignable(c.Params["assignee"]) {
		return notFound()
	}
	return answer(http.StatusNoContent, nil)
}

func deleteRef(c *call) *response {
	branch, isBranch := strings.CutPrefix(c.Params["ref"], "heads/")
	switch {
	case !isBranch || c.repo.heads[branch] == "":
		return refuse(http.StatusUnprocessableEntity, "Reference does not exist")
	case branch == c.repo.DefaultBranch:
		return refuse(http.StatusUnprocessableEntity, "Cannot delete the default branch")
	}
	if err := c.repo.deleteBranch(BotLogin, branch); err != nil {
		return refuse(http.StatusInternalServerError, err.Error())
	}
	return plain(http.StatusNoContent, "")
}
