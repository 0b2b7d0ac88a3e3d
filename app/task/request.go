package task

import "time"

// Request asks an Agent for a Run, from any surface.
type Request struct {
	// Key names the act, so that it starts one Run however often it is delivered.
	Key     string
	Repo    Repo
	Subject Subject
	Agent   string
	Trigger Trigger
	By      Person
	Text    string
	// CommentID is the GitHub comment that holds Text, if any.
	CommentID int64
	At        time.Time
}

// Subject is an issue or pull request as the requester saw it.
type Subject struct {
	IssueID int64
	Number  int
	IsPull  bool
	Open    bool
	URL     string
	Title   string
	Body    string
	Author  string
}

// Brief is the context of a Run, frozen when it was requested.
type Brief struct {
	Threads []Thread `json:"threads"`
}

// Thread is an issue or a pull request, with its conversation.
type Thread struct {
	Number   int      `json:"number"`
	IsPull   bool     `json:"is_pull,omitempty"`
	Title    string   `json:"title"`
	Opening  Remark   `json:"opening"`
	Comments []Remark `json:"comments,omitempty"`
}

// Remark is one person's text.
type Remark struct {
	Author string `json:"author"`
	Body   string `json:"body"`
}
