package store

import (
	"slices"

	"pilotfish/app/task"
)

// Task reads one Task.
func (q Queries) Task(id int64) (*task.Task, error) { return get[task.Task](q.db, id) }

// TaskFor finds the Task of an issue or pull request, or nil.
func (q Queries) TaskFor(repoID int64, s task.Subject) (*task.Task, error) {
	if !s.IsPull {
		return first[task.Task](q.db.Where("issue_id = ? AND issue_id <> 0", s.IssueID))
	}
	pull, err := q.PullByNumber(repoID, s.Number)
	if pull == nil {
		return nil, err
	}
	return q.Task(pull.TaskID)
}

// TaskOnBranch finds the Task for which Pilotfish named a branch, or nil.
func (q Queries) TaskOnBranch(repoID int64, branch string) (*task.Task, error) {
	return first[task.Task](q.db.Where("repo_id = ? AND branch = ?", repoID, branch).Order("id DESC"))
}

// CreateTask stores a new Task, which counts as locked.
func (tx *Tx) CreateTask(t *task.Task) error {
	if err := tx.save(t); err != nil {
		return err
	}
	tx.locked[t.ID] = t
	return nil
}

// Pull reads one Pull.
func (q Queries) Pull(id int64) (*task.Pull, error) { return get[task.Pull](q.db, id) }

// PullByNumber returns nil for a pull request that belongs to no Task.
func (q Queries) PullByNumber(repoID int64, number int) (*task.Pull, error) {
	return first[task.Pull](q.db.Where("repo_id = ? AND number = ?", repoID, number))
}

// CurrentPull is the Task's newest pull request, or nil.
func (q Queries) CurrentPull(taskID int64) (*task.Pull, error) {
	return first[task.Pull](q.db.Where("task_id = ?", taskID).Order("id DESC"))
}

// Pulls lists the Task's pull requests, oldest first.
func (q Queries) Pulls(taskID int64) ([]*task.Pull, error) {
	return all[task.Pull](q.db.Where("task_id = ?", taskID).Order("id"))
}

// SavePull stores a Pull.
func (tx *Tx) SavePull(p *task.Pull) error {
	tx.Stir(p.TaskID)
	return tx.save(p)
}

// advance is the one place that decides which Run of a Task is next and what its status is.
func (tx *Tx) advance(taskID int64) error {
	t, err := tx.LockTask(taskID)
	if err == nil && t.Workflow != nil && tx.store.proceed != nil {
		err = tx.store.proceed(tx, t)
	}
	if err != nil {
		return err
	}
	runs, err := all[task.Run](tx.db.Select("id", "state", "ready", "not_before").Where(unended).Where("task_id = ?", taskID).Order("id"))
	if err != nil {
		return err
	}
	// The next Run starts from what the last one pushed, so it waits for the push.
	publishing, err := tx.ChangesIn(taskID, task.Publishing)
	if err != nil {
		return err
	}
	standing := task.Standing{
		Working: len(publishing) > 0 || slices.ContainsFunc(runs, func(r *task.Run) bool { return r.State.Leased() }),
		Queued:  len(runs) > 0,
	}
	for i, run := range runs {
		if ready := i == 0 && !standing.Working && run.NotBefore.IsZero(); ready != run.Ready {
			if err := tx.db.Model(run).Update("ready", ready).Error; err != nil {
				return err
			}
		}
	}
	if !standing.Working && !standing.Queued {
		items, err := tx.OpenItems(taskID)
		if err != nil {
			return err
		}
		standing.Asked = slices.ContainsFunc(items, func(i *task.Item) bool { return i.Kind == task.Question })
		if standing.Reviewing, err = tx.reviewing(taskID); err != nil {
			return err
		}
	}
	if err := t.Settle(standing); err != nil {
		return err
	}
	return tx.save(t)
}

func (tx *Tx) reviewing(taskID int64) (bool, error) {
	items, err := tx.OpenItems(taskID)
	if err != nil || slices.ContainsFunc(items, func(i *task.Item) bool { return i.Kind != task.Failure }) {
		return true, err
	}
	pull, err := tx.CurrentPull(taskID)
	if err != nil || !pull.IsOpen() {
		return false, err
	}
	change, err := tx.LastPushed(pull)
	return change != nil, err
}

// Closing says how a Task ends.
type Closing struct {
	Status task.Status
	// Reason is Markdown, for the comments of what is cut short.
	Reason string
	// Verdict, By and On settle the open Items.
	Verdict task.Verdict
	By      string
	On      task.Surface
}

// CloseTask ends a locked Task: its Runs are canceled, its unpushed work is set aside and its Items are settled.
func (tx *Tx) CloseTask(t *task.Task, c Closing) error {
	runs, err := tx.UnendedRuns(t.ID)
	if err != nil {
		return err
	}
	for _, run := range runs {
		if err := tx.CancelRun(run, c.Reason); err != nil {
			return err
		}
	}
	if err := tx.Discard(t.ID, c.Reason); err != nil {
		return err
	}
	if err := tx.SettleItems(t.ID, func(*task.Item) bool { return true }, c.Verdict, c.By, c.On); err != nil {
		return err
	}
	tx.Stir(t.ID)
	t.Branch, t.Wish, t.Workflow = "", "", nil
	if t.Status == task.Done {
		return nil
	}
	return t.Move(c.Status)
}

// Busy reports whether a Task has a Run, a Change or a review that is not over.
func (tx *Tx) Busy(taskID int64) (bool, error) {
	runs, err := tx.UnendedRuns(taskID)
	if len(runs) > 0 || err != nil {
		return true, err
	}
	changes, err := tx.ChangesIn(taskID, task.Publishing, task.Held, task.Stuck)
	if len(changes) > 0 || err != nil {
		return true, err
	}
	return tx.reviewing(taskID)
}
