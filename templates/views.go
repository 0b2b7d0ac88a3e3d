package templates

import (
	"pilotfish/app/config"
	"pilotfish/app/task"
)

// Help lists the Agents that one person can use in one place.
type Help struct {
	Slug   string
	Agents []*config.Agent
}

// Standing is where a Task stands. Pull may be nil.
type Standing struct {
	Task  *task.Task
	Pull  *task.Pull
	Runs  []*task.Run
	Items []*task.Item
}

// Remark is something that an Agent says outside its status comment.
type Remark struct {
	Agent string
	Body  string
	// Lines are comments on lines that GitHub would not take as such.
	Lines []*task.Output
	// More leads to the status comment.
	More string
}
