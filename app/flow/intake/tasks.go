package intake

import (
	"fmt"
	"strings"

	"pilotfish/app/clients/github"
	"pilotfish/app/markdown"
	"pilotfish/app/store"
	"pilotfish/app/task"
)

// taskFor finds or makes the request's Task, and locks it.
func taskFor(tx *store.Tx, req task.Request, pull *github.Pull) (*task.Task, error) {
	s := req.Subject
	if s.Number == 0 && req.TaskID != 0 {
		return tx.LockTask(req.TaskID)
	} else if s.Number == 0 {
		t := &task.Task{Kind: req.Kind, Status: task.Todo, Repo: req.Repo, Title: task.Shorten(markdown.VisiblePlain(s.Title), 200)}
		return t, tx.CreateTask(t)
	}
	if err := tx.Serialize(fmt.Sprintf("subject:%d:%d", req.Repo.RepoID, s.Number)); err != nil {
		return nil, err
	}
	t, err := tx.TaskFor(req.Repo.RepoID, s)
	if t == nil && err == nil && pull != nil && !pull.Fork {
		// The pull request may be newer than our record of opening it.
		t, err = tx.TaskOnBranch(req.Repo.RepoID, pull.HeadRef)
	}
	switch {
	case err != nil:
		return nil, err
	case t != nil:
		t, err = tx.LockTask(t.ID)
	case pull != nil:
		t = &task.Task{Kind: task.KindPull, Status: task.Todo, Number: s.Number}
		err = tx.CreateTask(t)
	default:
		t = &task.Task{Kind: task.KindIssue, Status: task.Todo, Number: s.Number, IssueID: s.IssueID}
		err = tx.CreateTask(t)
	}
	if err != nil {
		return nil, err
	}
	t.Repo = req.Repo
	if t.Number == s.Number {
		t.Title, t.URL = markdown.VisiblePlain(s.Title), s.URL
	}
	if pull != nil {
		_, err = RecordPull(tx, t, *pull)
	}
	return t, err
}

// RecordPull ties a pull request to a locked Task, unless it is tied already.
func RecordPull(tx *store.Tx, t *task.Task, live github.Pull) (*task.Pull, error) {
	pull, err := tx.PullByNumber(t.RepoID, live.Number)
	if pull != nil || err != nil {
		return pull, err
	}
	pull = &task.Pull{
		TaskID: t.ID, RepoID: t.RepoID, Number: live.Number, URL: live.URL, Branch: live.HeadRef,
		Own: Own(live), State: PullState(live),
	}
	return pull, tx.SavePull(pull)
}

// Own reports whether Pilotfish opened the pull request.
func Own(live github.Pull) bool {
	return live.Author.Bot && !live.Fork && strings.HasPrefix(live.HeadRef, task.BranchPrefix)
}

// PullState is GitHub's state in our words.
func PullState(live github.Pull) task.PullState {
	switch {
	case live.Open:
		return task.PullOpen
	case live.Merged:
		return task.PullMerged
	default:
		return task.PullClosed
	}
}
