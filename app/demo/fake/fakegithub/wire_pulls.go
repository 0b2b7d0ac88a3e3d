package fakegithub

import gh "github.com/google/go-github/v66/github"

// wireListedPull is a pull request in a listing, which lacks "merged" and the counts.
type wireListedPull struct {
	wireThread
	IssueURL           string                   `json:"issue_url"`
	DiffURL            string                   `json:"diff_url"`
	PatchURL           string                   `json:"patch_url"`
	CommitsURL         string                   `json:"commits_url"`
	StatusesURL        string                   `json:"statuses_url"`
	ReviewCommentsURL  string                   `json:"review_comments_url"`
	ReviewCommentURL   string                   `json:"review_comment_url"`
	Links              gh.PRLinks               `json:"_links"`
	Head               wireSide                 `json:"head"`
	Base               wireSide                 `json:"base"`
	Draft              bool                     `json:"draft"`
	RequestedReviewers []*gh.User               `json:"requested_reviewers"`
	RequestedTeams     [0]gh.Team               `json:"requested_teams"`
	AutoMerge          *gh.PullRequestAutoMerge `json:"auto_merge"`
	MergedAt           *gh.Timestamp            `json:"merged_at"`
	MergeCommitSHA     *string                  `json:"merge_commit_sha"`
}

type wirePull struct {
	wireListedPull
	Merged              bool     `json:"merged"`
	MergedBy            *gh.User `json:"merged_by"`
	Mergeable           null     `json:"mergeable"`
	Rebaseable          null     `json:"rebaseable"`
	MergeableState      string   `json:"mergeable_state"`
	MaintainerCanModify bool     `json:"maintainer_can_modify"`
	Comments            int      `json:"comments"`
	ReviewComments      int      `json:"review_comments"`
	Commits             int      `json:"commits"`
	Additions           int      `json:"additions"`
	Deletions           int      `json:"deletions"`
	ChangedFiles        int      `json:"changed_files"`
}

// wireSide is a pull request's head or base.
type wireSide struct {
	Label string    `json:"label"`
	Ref   string    `json:"ref"`
	SHA   string    `json:"sha"`
	User  *gh.User  `json:"user"`
	Repo  *wireRepo `json:"repo"`
}

func (r *Repo) wireSide(ref, sha string) wireSide {
	return wireSide{Label: r.owner + ":" + ref, Ref: ref, SHA: sha, User: r.s.wireUser(r.owner), Repo: r.wireRepo()}
}

func (r *Repo) wireListedPull(t *thread) wireListedPull {
	p, api := t.pull, r.pullURL(t)
	w := wireListedPull{
		wireThread: r.wireThread(t), IssueURL: r.issueURL(t), DiffURL: t.URL + ".diff", PatchURL: t.URL + ".patch",
		CommitsURL: api + "/commits", StatusesURL: r.apiURL() + "/statuses/" + p.headSHA,
		ReviewCommentsURL: api + "/comments", ReviewCommentURL: r.apiURL() + "/pulls/comments{/number}",
		Head: p.from.wireSide(p.headRef, p.headSHA), Base: r.wireSide(p.baseRef, p.baseSHA), Draft: p.draft,
		RequestedReviewers: renderAll(p.reviewers, r.s.wireUser), MergedAt: t.mergedAt(), MergeCommitSHA: orNull(p.mergeSHA),
	}
	w.ID, w.NodeID, w.URL = p.id, p.nodeID(), api
	link := func(url string) *gh.PRLink { return &gh.PRLink{HRef: &url} }
	w.Links = gh.PRLinks{
		Self: link(api), HTML: link(t.URL), Issue: link(w.IssueURL), Comments: link(w.CommentsURL), Commits: link(w.CommitsURL),
		ReviewComments: link(w.ReviewCommentsURL), ReviewComment: link(w.ReviewCommentURL), Statuses: link(w.StatusesURL),
	}
	if p.autoMergeBy != "" {
		w.AutoMerge = &gh.PullRequestAutoMerge{EnabledBy: r.s.wireUser(p.autoMergeBy), MergeMethod: new("merge"), CommitTitle: &t.Title, CommitMessage: new("")}
	}
	return w
}

func (r *Repo) wirePull(t *thread) *wirePull {
	p := t.pull
	return &wirePull{
		wireListedPull: r.wireListedPull(t), Merged: p.mergeSHA != "", MergedBy: r.s.wireUser(p.mergedBy), MergeableState: "unknown",
		Comments: len(t.comments), ReviewComments: len(p.inline), Commits: p.commits, Additions: p.add, Deletions: p.drop, ChangedFiles: p.files,
	}
}
