package fakegithub

import (
	"fmt"
	"maps"
	"net/url"
	"time"

	gh "github.com/google/go-github/v66/github"
)

// The wire types are go-github's, wrapped where GitHub sends a field that go-github would omit.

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

type wireApp struct {
	gh.App
	ClientID    string      `json:"client_id"`
	Events      []string    `json:"events"`
	Permissions permissions `json:"permissions"`
}

func (s *Server) wireApp() *wireApp {
	page := s.WebURL + "/apps/" + Slug
	return &wireApp{ClientID: s.ClientID, Events: s.app.events, Permissions: s.app.permissions, App: gh.App{
		ID: &s.AppID, NodeID: new(nodeID("A", s.AppID)), Slug: new(Slug), Name: new(s.app.name), Description: new(""),
		Owner: s.wireUser(s.app.owner), ExternalURL: &page, HTMLURL: &page,
		CreatedAt: stamp(s.started), UpdatedAt: stamp(s.started),
	}}
}

type wireInstallation struct {
	gh.Installation
	Events         []string      `json:"events"`
	Permissions    permissions   `json:"permissions"`
	SingleFileName null          `json:"single_file_name"`
	SuspendedBy    *gh.User      `json:"suspended_by"`
	SuspendedAt    *gh.Timestamp `json:"suspended_at"`
}

func (s *Server) wireInstallation(in *installation) wireInstallation {
	account := s.wireUser(in.account)
	return wireInstallation{Events: s.app.events, Permissions: maps.Clone(in.permissions), SuspendedBy: s.wireUser(in.suspendedBy), SuspendedAt: stamp(in.suspendedAt), Installation: gh.Installation{
		ID: &in.id, AppID: &s.AppID, AppSlug: new(Slug), Account: account, TargetID: account.ID, TargetType: account.Type,
		RepositorySelection: new("selected"), CreatedAt: stamp(s.started), UpdatedAt: stamp(s.started),
		AccessTokensURL: new(fmt.Sprintf("%s/app/installations/%d/access_tokens", s.APIURL, in.id)),
		HTMLURL:         new(fmt.Sprintf("%s/settings/installations/%d", s.WebURL, in.id)),
		RepositoriesURL: new(s.APIURL + "/installation/repositories"),
	}}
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

type wireBranch struct {
	Name       string     `json:"name"`
	Commit     wireCommit `json:"commit"`
	Protected  bool       `json:"protected"`
	Protection struct {
		Enabled bool `json:"enabled"`
	} `json:"protection"`
	ProtectionURL string `json:"protection_url"`
	Links         struct {
		Self string `json:"self"`
		HTML string `json:"html"`
	} `json:"_links"`
}

type wireCommit struct {
	gh.RepositoryCommit
	Author    null         `json:"author"`
	Committer null         `json:"committer"`
	Parents   []*gh.Commit `json:"parents"`
	Commit    struct {
		gh.Commit
		Tree *gh.Commit `json:"tree"`
	} `json:"commit"`
}

func (r *Repo) wireBranch(name string, tip Commit, protected bool) wireBranch {
	api := below(r.apiURL())
	b := wireBranch{Name: name, Protected: protected, ProtectionURL: *api("/branches/" + name + "/protection")}
	b.Protection.Enabled, b.Links.Self, b.Links.HTML = protected, *api("/branches/" + name), r.URL+"/tree/"+name
	b.Commit.RepositoryCommit = gh.RepositoryCommit{
		SHA: &tip.SHA, NodeID: new("C_" + tip.SHA), URL: api("/commits/" + tip.SHA),
		HTMLURL: new(r.URL + "/commit/" + tip.SHA), CommentsURL: api("/commits/" + tip.SHA + "/comments"),
	}
	b.Commit.Parents = renderAll(tip.Parents, func(sha string) *gh.Commit { return &gh.Commit{SHA: &sha, URL: api("/commits/" + sha)} })
	b.Commit.Commit.Tree = &gh.Commit{SHA: &tip.Tree, URL: api("/git/trees/" + tip.Tree)}
	b.Commit.Commit.Commit = gh.Commit{
		Message: &tip.Message, CommentCount: new(0), URL: api("/git/commits/" + tip.SHA),
		Author:    &gh.CommitAuthor{Name: &tip.AuthorName, Email: &tip.AuthorEmail},
		Committer: &gh.CommitAuthor{Name: &tip.CommitterName, Email: &tip.CommitterEmail},
	}
	return b
}
