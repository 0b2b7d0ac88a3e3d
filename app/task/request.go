package task

import (
	"cmp"
	"time"
)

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
	// Author wrote that comment, if somebody else edited it into a request.
	Author string
	Launch Launch
	// Unseen means that the request was made away from its Subject.
	Unseen bool
	// Confidential means that only the requester saw the request, so it may carry secrets.
	Confidential bool
	At           time.Time
}

// Launch is what a request sets, within what its Agent allows.
type Launch struct {
	Inputs map[string]string `json:"inputs,omitempty"`
	// Sealed holds the secret inputs, encrypted, once the request is a Run.
	Sealed []byte `json:"sealed,omitempty"`
	// Prompt replaces the Agent's saved one.
	Prompt string   `json:"prompt,omitempty"`
	Args   []string `json:"args,omitempty"`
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
	// ByBot means that Author is a bot.
	ByBot bool
}

// Brief is the context of a Run, frozen when it was requested.
type Brief struct {
	Threads []Thread `json:"threads"`
	// Untrusted marks a request whose words are an outsider's.
	Untrusted bool `json:"untrusted,omitempty"`
}

// Outsider is the author of the first untrusted text, or "".
func (b Brief) Outsider() string {
	for _, thread := range b.Threads {
		for _, remark := range append([]Remark{thread.Opening}, thread.Comments...) {
			if remark.Untrusted {
				return cmp.Or(remark.Author, "ghost")
			}
		}
	}
	return ""
}

// Thread is an issue or a pull request, with its conversation.
type Thread struct {
	Number   int      `json:"number"`
	IsPull   bool     `json:"is_pull,omitempty"`
	Title    string   `json:"title"`
	Opening  Remark   `json:"opening"`
	Comments []Remark `json:"comments,omitempty"`
	// LeftOut counts the comments that are not given, by reason.
	LeftOut LeftOut `json:"left_out,omitzero"`
}

// LeftOut counts comments that the Agent does not get.
type LeftOut struct {
	Bots      int `json:"bots,omitempty"`
	Outsiders int `json:"outsiders,omitempty"`
	// Edited were changed after the request, and Oldest did not fit.
	Edited int `json:"edited,omitempty"`
	Oldest int `json:"oldest,omitempty"`
}

// Remark is one person's text.
type Remark struct {
	Author string `json:"author"`
	Body   string `json:"body"`
	// Untrusted means that its author has no write access.
	Untrusted bool `json:"untrusted,omitempty"`
}
