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

// null is a field that the stand-in always sends as null.
type null *struct{}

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
func (s *Server) wireUser(login string) *gh.User {
	if login == "" {
		return nil
	}
	u := s.user(login)
	api := below(s.APIURL + "/users/" + url.PathEscape(u.Login))
	return &gh.User{
		ID: &u.ID, NodeID: new(nodeID("U", u.ID)), Login: &u.Login, Type: &u.Type, SiteAdmin: new(false), GravatarID: new(""),
		AvatarURL: new(fmt.Sprintf("%s/avatars/u/%d", s.WebURL, u.ID)), HTMLURL: new(s.WebURL + "/" + url.PathEscape(u.Login)),
		URL: api(""), EventsURL: api("/events{/privacy}"), FollowersURL: api("/followers"), FollowingURL: api("/following{/other_user}"),
		GistsURL: api("/gists{/gist_id}"), OrganizationsURL: api("/orgs"), ReceivedEventsURL: api("/received_events"),
		ReposURL: api("/repos"), StarredURL: api("/starred{/owner}{/repo}"), SubscriptionsURL: api("/subscriptions"),
	}
}

type wireProfile struct {
	*gh.User
	ViewType string `json:"user_view_type"`
	Name     null   `json:"name"`
	Bio      null   `json:"bio"`
	Company  null   `json:"company"`
	Email    null   `json:"email"`
	Hireable null   `json:"hireable"`
	Location null   `json:"location"`
}

func (s *Server) wireProfile(login string) wireProfile {
	u := s.wireUser(login)
	u.Blog, u.Followers, u.Following, u.PublicGists, u.PublicRepos = new(""), new(0), new(0), new(0), new(0)
	u.CreatedAt, u.UpdatedAt = stamp(s.started), stamp(s.started)
	return wireProfile{User: u, ViewType: "public"}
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
		"id": in.id, "app_id": s.AppID, "app_slug": Slug, "account": account, "target_id": account.ID, "target_type": account.Type,
		"events": s.app.events, "permissions": in.permissions, "repository_selection": "selected", "single_file_name": nil,
		"suspended_by": s.wireUser(in.suspendedBy), "suspended_at": stamp(in.suspendedAt), "created_at": stamp(s.started), "updated_at": stamp(s.started),
		"access_tokens_url": fmt.Sprintf("%s/app/installations/%d/access_tokens", s.APIURL, in.id),
		"html_url":          fmt.Sprintf("%s/settings/installations/%d", s.WebURL, in.id),
		"repositories_url":  s.APIURL + "/installation/repositories",
	}
}

type wireRepo struct {
	gh.Repository
	Forks       int  `json:"forks"`
	Description null `json:"description"`
	Homepage    null `json:"homepage"`
	Language    null `json:"language"`
	License     null `json:"license"`
	MirrorURL   null `json:"mirror_url"`
}

func (r *Repo) apiURL() string { return r.s.APIURL + "/repos/" + r.Name }

func (r *Repo) wireRepo() *wireRepo {
	api, yes, no, zero := below(r.apiURL()), new(true), new(false), new(0)
	visibility, open := "public", 0
	if r.private {
		visibility = "private"
	}
	for _, t := range r.threads {
		if t.Open && !t.deleted {
			open++
		}
	}
	return &wireRepo{Repository: gh.Repository{
		ID: &r.ID, NodeID: new(nodeID("R", r.ID)), Name: new(r.shortName()), FullName: &r.Name, Owner: r.s.wireUser(r.owner),
		DefaultBranch: &r.DefaultBranch, Private: &r.private, Visibility: &visibility, Archived: &r.archived, Fork: new(r.parent != nil),
		CreatedAt: stamp(r.created), UpdatedAt: stamp(r.created), PushedAt: stamp(r.created),
		Disabled: no, HasIssues: yes, HasDownloads: yes, HasProjects: no, HasWiki: no, HasPages: no, HasDiscussions: no,
		OpenIssues: &open, OpenIssuesCount: &open, Size: zero, ForksCount: zero, NetworkCount: zero,
		StargazersCount: zero, SubscribersCount: zero, Watchers: zero, WatchersCount: zero,
		HTMLURL: &r.URL, SVNURL: &r.URL, CloneURL: &r.CloneURL,
		GitURL: new("git://127.0.0.1/" + r.Name + ".git"), SSHURL: new("git@127.0.0.1:" + r.Name + ".git"),
		URL: api(""), ArchiveURL: api("/{archive_format}{/ref}"), AssigneesURL: api("/assignees{/user}"), BlobsURL: api("/git/blobs{/sha}"),
		BranchesURL: api("/branches{/branch}"), CollaboratorsURL: api("/collaborators{/collaborator}"), CommentsURL: api("/comments{/number}"),
		CommitsURL: api("/commits{/sha}"), CompareURL: api("/compare/{base}...{head}"), ContentsURL: api("/contents/{+path}"),
		ContributorsURL: api("/contributors"), DeploymentsURL: api("/deployments"), DownloadsURL: api("/downloads"),
		EventsURL: api("/events"), ForksURL: api("/forks"), GitCommitsURL: api("/git/commits{/sha}"), GitRefsURL: api("/git/refs{/sha}"),
		GitTagsURL: api("/git/tags{/sha}"), HooksURL: api("/hooks"), IssueCommentURL: api("/issues/comments{/number}"),
		IssueEventsURL: api("/issues/events{/number}"), IssuesURL: api("/issues{/number}"), KeysURL: api("/keys{/key_id}"),
		LabelsURL: api("/labels{/name}"), LanguagesURL: api("/languages"), MergesURL: api("/merges"), MilestonesURL: api("/milestones{/number}"),
		NotificationsURL: api("/notifications{?since,all,participating}"), PullsURL: api("/pulls{/number}"), ReleasesURL: api("/releases{/id}"),
		StargazersURL: api("/stargazers"), StatusesURL: api("/statuses/{sha}"), SubscribersURL: api("/subscribers"),
		SubscriptionURL: api("/subscription"), TagsURL: api("/tags"), TeamsURL: api("/teams"), TreesURL: api("/git/trees{/sha}"),
	}}
}

func (r *Repo) wireBranch(name string, tip Commit, protected bool) object {
	api := below(r.apiURL())
	return object{
		"name": name, "protected": protected, "protection": object{"enabled": protected}, "protection_url": api("/branches/" + name + "/protection"),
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
