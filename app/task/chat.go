package task

import "time"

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
	// Pending is what was said before a repository was chosen.
	Pending   string
	CreatedAt time.Time
}

// Proposal is the task, with its subtasks, that an Agent plans.
type Proposal struct {
	Title    string     `json:"title"`
	Body     string     `json:"body"`
	Subtasks []Proposal `json:"subtasks,omitempty"`
}
