// Package task holds Tasks, Runs, Changes and Inbox items, with their states and rules. It does no I/O.
package task

import (
	"fmt"
	"slices"
	"time"
)

// Kind says what a Task was made for.
type Kind string

// The kinds of Task.
const (
	KindIssue Kind = "issue"
	KindPull  Kind = "pull"
	// These have no issue.
	KindChat      Kind = "chat"
	KindAPI       Kind = "api"
	KindScheduled Kind = "scheduled"
)

// Status is where a Task stands.
type Status string

// The statuses of a Task.
const (
	Backlog      Status = "backlog"
	Todo         Status = "todo"
	InProgress   Status = "in_progress"
	WaitingReply Status = "waiting_reply"
	InReview     Status = "in_review"
	Done         Status = "done"
	Dropped      Status = "canceled"
)

var statusMoves = map[Status][]Status{
	Backlog:      {Todo, InProgress, WaitingReply, InReview, Done, Dropped},
	Todo:         {Backlog, InProgress, WaitingReply, InReview, Done, Dropped},
	InProgress:   {Backlog, Todo, WaitingReply, InReview, Done, Dropped},
	WaitingReply: {Backlog, Todo, InProgress, InReview, Done, Dropped},
	InReview:     {Backlog, Todo, InProgress, WaitingReply, Done, Dropped},
	Done:         {Todo},
	Dropped:      {Todo, Done},
}

// Closed reports whether the Task needs a new request, or a reopened issue, to go on.
func (s Status) Closed() bool { return s == Done || s == Dropped }

func move[S ~string](moves map[S][]S, from *S, to S) error {
	if *from != to && !slices.Contains(moves[*from], to) {
		return fmt.Errorf("%T cannot go from %s to %s", to, *from, to)
	}
	*from = to
	return nil
}

// Repo names a repository. The ids outlive a rename.
type Repo struct {
	InstallationID int64  `json:"installation_id"`
	RepoID         int64  `json:"id"`
	RepoName       string `json:"name"`
	Private        bool   `json:"private"`
}

// Task is the shared record of one piece of work.
type Task struct {
	ID     int64
	Kind   Kind
	Status Status
	Repo   `gorm:"embedded"`
	// IssueID is GitHub's id of the issue. A Task of KindPull has none, and is found through its Pull.
	IssueID int64
	// Number and URL are those of the issue or pull request that the Task was made for.
	Number int
	URL    string
	Title  string
	// Branch is the name that Pilotfish last chose for a branch of its own.
	Branch string
	// Wish is the status that an Agent, or the backlog label, asked for. It holds until the next Run.
	Wish Status
	// TaintedBy is the first outsider whose text reached the Task. It is never cleared.
	TaintedBy string
	// Workflow is nil unless one is under way.
	Workflow  *Workflow `gorm:"serializer:json"`
	CreatedAt time.Time
	UpdatedAt time.Time
}

// Move changes the status, if the rules allow it.
func (t *Task) Move(to Status) error { return move(statusMoves, &t.Status, to) }

// Standing is what goes on in a Task.
type Standing struct {
	// Working means that a Run is under way or its Change is being published.
	Working bool
	Queued  bool
	// Asked means that a question awaits its answer.
	Asked bool
	// Reviewing means that work awaits a decision or a merge.
	Reviewing bool
}

// Settle gives an open Task the status that its standing calls for.
func (t *Task) Settle(s Standing) error {
	switch {
	case t.Status.Closed():
		return nil
	case s.Working:
		return t.Move(InProgress)
	case s.Asked && !s.Queued:
		return t.Move(WaitingReply)
	case t.Wish != "" && !s.Queued:
		return t.Move(t.Wish)
	case s.Reviewing && !s.Queued:
		return t.Move(InReview)
	default:
		return t.Move(Todo)
	}
}

// PullState is where a pull request stands.
type PullState string

// The states of a Pull.
const (
	PullOpen   PullState = "open"
	PullClosed PullState = "closed"
	PullMerged PullState = "merged"
)

// Pull is a pull request of a Task. The newest one carries the work.
type Pull struct {
	ID     int64
	TaskID int64
	RepoID int64
	Number int
	URL    string
	Branch string
	// Own means that Pilotfish opened it. It never closes or readies anybody else's.
	Own   bool
	State PullState
	// CI is how the checks of the commit CISHA stood when they were last looked at.
	CISHA string `gorm:"column:ci_sha"`
	CI    CI     `gorm:"column:ci"`
}

// CI is the state of a commit's checks on GitHub.
type CI string

// The states of CI.
const (
	CIRunning CI = "running"
	CIPassed  CI = "passed"
	CIFailed  CI = "failed"
)

// IsOpen is false for a nil Pull.
func (p *Pull) IsOpen() bool { return p != nil && p.State == PullOpen }
