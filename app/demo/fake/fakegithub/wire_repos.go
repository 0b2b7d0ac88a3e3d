package fakegithub

import (
	"fmt"
	"maps"
	"net/url"
	"time"

	gh "github.com/google/go-github/v66/github"
)

// What the stand-in sends is a type of go-github's where that can say it, and otherwise an object:
// go-github leaves out the nulls and empty lists that GitHub sends. Package conform checks both.

// object is a JSON object.
type object map[string]any

// with adds fields, or replaces them.
func (o object) with(more object) object {
	maps.Copy(o, more)
	return o
}

func nodeID(kind string, id int64) string { return fmt.Sprintf("%s_kwDO%x", kind, id) }

// stamp is nil for the zero time. GitHub's times have whole seconds.
func stamp(t time.Time) *gh.Timestamp {
	if t.IsZero() {
		return nil
	}
	return &gh.Timestamp{Time: t.UTC().Truncate(time.Second)}
}

// orNull is nil for the empty string.
func orNull(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// below makes the URLs under a base.
func below(base string) func(string) *string {
	return func(path string) *string { return new(base + path) }
}

// wireUser is nil for the empty login.
func (s *Server) wireUser(login string) object {
	if login == "" {
		return nil
	}
	u := s.user(login)
	api := below(s.APIURL + "/users/" + url.PathEscape(u.Login))
	return object{
		"id": u.ID, "node_id": nodeID("U", u.ID), "login": u.Login, "type": u.Type, "site_admin": false, "gravatar_id": "",
		"avatar_url": fmt.Sprintf("%s/avatars/u/%d", s.WebURL, u.ID), "html_url": s.WebURL + "/" + url.PathEscape(u.Login),
		"url": api(""), "events_url": api("/events{/privacy}"), "followers_url": api("/followers"), "following_url": api("/following{/other_user}"),
		"gists_url": api("/gists{/gist_id}"), "organizations_url": api("/orgs"), "received_events_url": api("/received_events"),
		"repos_url": api("/repos"), "starred_url": api("/starred{/owner}{/repo}"), "subscriptions_url": api("/subscriptions"),
	}
}

func (s *Server) wireProfile(login string) object {
	return s.wireUser(login).with(object{
		"user_view_type": "public", "name": nil, "bio": nil, "company": nil, "email": nil, "hireable": nil, "location": nil, "blog": "",
		"followers": 0, "following": 0, "public_gists": 0, "public_repos": 0, "created_at": stamp(s.started), "updated_at": stamp(s.started),
	})
}

func (s *Server) wireApp() object {
	page := s.WebURL + "/apps/" + Slug
	return object{
		"id": s.AppID, "node_id": nodeID("A", s.AppID), "client_id": s.ClientID, "slug": Slug, "name": s.app.name, "description": "",
		"owner": s.wireUser(s.app.owner), "external_url": page, "html_url": page, "events": s.app.events, "permissions": s.app.permissions,
		"created_at": stamp(s.started), "updated_at": stamp(s.started),
	}
}

func (s *Server) wireInstallation(in *installation) object {
	account := s.wireUser(in.account)
	return object{
		"id": in.id, "app_id": s.AppID, "app_slug": Slug, "account": account, "target_id": account["id"], "target_type": account["type"],
		"events": s.app.events, "permissions": in.permissions, "repository_selection": "selected", "single_file_name": nil,
		"suspended_by": s.wireUser(in.suspendedBy), "suspended_at": stamp(in.suspendedAt), "created_at": stamp(s.started), "updated_at": stamp(s.started),
		"access_tokens_url": fmt.Sprintf("%s/app/installations/%d/access_tokens", s.APIURL, in.id),
		"html_url":          fmt.Sprintf("%s/settings/installations/%d", s.WebURL, in.id),
		"repositories_url":  s.APIURL + "/installation/repositories",
	}
}

func (r *Repo) apiURL() string { return r.s.APIURL + "/repos/" + r.Name }

func (r *Repo) wireRepo() object {
	api, visibility, open := below(r.apiURL()), "public", 0
	if r.private {
		visibility = "private"
	}
	for _, t := range r.threads {
		if t.Open && !t.deleted {
			open++
		}
	}
	return briefRepo(r).with(object{
		"owner": r.s.wireUser(r.owner), "description": nil, "homepage": nil, "language": nil, "license": nil, "mirror_url": nil, "forks": 0,
		"default_branch": r.DefaultBranch, "visibility": visibility, "archived": r.archived, "fork": r.parent != nil,
		"created_at": stamp(r.created), "updated_at": stamp(r.created), "pushed_at": stamp(r.created),
		"disabled": false, "has_issues": true, "has_downloads": true, "has_projects": false, "has_wiki": false, "has_pages": false, "has_discussions": false,
		"open_issues": open, "open_issues_count": open, "size": 0, "forks_count": 0, "network_count": 0,
		"stargazers_count": 0, "subscribers_count": 0, "watchers": 0, "watchers_count": 0,
		"html_url": r.URL, "svn_url": r.URL, "clone_url": r.CloneURL,
		"git_url": "git://127.0.0.1/" + r.Name + ".git", "ssh_url": "git@127.0.0.1:" + r.Name + ".git",
		"url": api(""), "archive_url": api("/{archive_format}{/ref}"), "assignees_url": api("/assignees{/user}"), "blobs_url": api("/git/blobs{/sha}"),
		"branches_url": api("/branches{/branch}"), "collaborators_url": api("/collaborators{/collaborator}"), "comments_url": api("/comments{/number}"),
		"commits_url": api("/commits{/sha}"), "compare_url": api("/compare/{base}...{head}"), "contents_url": api("/contents/{+path}"),
		"contributors_url": api("/contributors"), "deployments_url": api("/deployments"), "downloads_url": api("/downloads"),
		"events_url": api("/events"), "forks_url": api("/forks"), "git_commits_url": api("/git/commits{/sha}"), "git_refs_url": api("/git/refs{/sha}"),
		"git_tags_url": api("/git/tags{/sha}"), "hooks_url": api("/hooks"), "issue_comment_url": api("/issues/comments{/number}"),
		"issue_events_url": api("/issues/events{/number}"), "issues_url": api("/issues{/number}"), "keys_url": api("/keys{/key_id}"),
		"labels_url": api("/labels{/name}"), "languages_url": api("/languages"), "merges_url": api("/merges"), "milestones_url": api("/milestones{/number}"),
		"notifications_url": api("/notifications{?since,all,participating}"), "pulls_url": api("/pulls{/number}"), "releases_url": api("/releases{/id}"),
		"stargazers_url": api("/stargazers"), "statuses_url": api("/statuses/{sha}"), "subscribers_url": api("/subscribers"),
		"subscription_url": api("/subscription"), "tags_url": api("/tags"), "teams_url": api("/teams"), "trees_url": api("/git/trees{/sha}"),
	})
}

func (r *Repo) wireBranch(name string, tip Commit, protected bool) object {
	api := below(r.apiURL())
	return object{
		"name": name, "protected": protected || len(r.wireRules(name)) > 0, "protection": object{"enabled": protected}, "protection_url": api("/branches/" + name + "/protection"),
		"_links": object{"self": api("/branches/" + name), "html": r.URL + "/tree/" + name},
		"commit": object{
			"sha": tip.SHA, "node_id": "C_" + tip.SHA, "author": nil, "committer": nil,
			"url": api("/commits/" + tip.SHA), "html_url": r.URL + "/commit/" + tip.SHA, "comments_url": api("/commits/" + tip.SHA + "/comments"),
			"parents": renderAll(tip.Parents, func(sha string) object { return object{"sha": sha, "url": api("/commits/" + sha)} }),
			"commit": object{
				"message": tip.Message, "comment_count": 0, "url": api("/git/commits/" + tip.SHA),
				"tree":      object{"sha": tip.Tree, "url": api("/git/trees/" + tip.Tree)},
				"author":    object{"name": tip.AuthorName, "email": tip.AuthorEmail},
				"committer": object{"name": tip.CommitterName, "email": tip.CommitterEmail},
			},
		},
	}
}
