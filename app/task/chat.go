package task

import (
	"cmp"
	"strings"
	"time"
)

// Mode is what an Agent may do in a chat.
type Mode string

// The modes. Only Execute may change anything.
const (
	Explore Mode = "explore"
	Plan    Mode = "plan"
	Execute Mode = "execute"
)

// Modes lists every Mode, the default first.
var Modes = []Mode{Explore, Plan, Execute}

// Chat is one person's conversation with an Agent in Slack.
type Chat struct {
	ID        int64
	SlackUser string
	Channel   string
	// ThreadTS is empty for the top level of a direct conversation.
	ThreadTS string
	Agent    string
	Mode     Mode
	Repo     `gorm:"embedded"`
	// TaskID is the Task of KindChat that holds its Runs, once there is one.
	TaskID int64
	// Number is the issue or pull request that the chat is about, if any.
	Number int
	// Pending and PendingFiles are what was sent before a repository was chosen.
	Pending      string
	PendingFiles []SlackFile `gorm:"serializer:json"`
	CreatedAt    time.Time
}

// Direct reports whether the chat is in the person's direct messages with the app.
func (c *Chat) Direct() bool { return strings.HasPrefix(c.Channel, "D") }

// SlackFile is a file on a Slack message. Slack may leave out its name.
type SlackFile struct {
	ID   string `json:"id"`
	Name string `json:"name,omitempty"`
}

const slackFileScheme = "slack-file:"

// Label is what people know the file by.
func (f SlackFile) Label() string { return Shorten(cmp.Or(f.Name, f.ID), 255) }

// URL stands for the file in an Attachment.
func (f SlackFile) URL() string { return slackFileScheme + f.ID + "/" + f.Label() }

// SlackFile is the file that an Attachment was fetched from, if it came from Slack.
func (a Attachment) SlackFile() (file SlackFile, ok bool) {
	rest, ok := strings.CutPrefix(a.URL, slackFileScheme)
	file.ID, file.Name, _ = strings.Cut(rest, "/")
	return file, ok
}

// Proposal is the task, with its subtasks, that an Agent plans.
type Proposal struct {
	Title    string     `json:"title"`
	Body     string     `json:"body"`
	Subtasks []Proposal `json:"subtasks,omitempty"`
}
