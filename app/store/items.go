package store

import (
	"strings"

	"pilotfish/app/store/jobs"
	"pilotfish/app/task"
)

// Item reads one Inbox item.
func (q Queries) Item(id int64) (*task.Item, error) { return get[task.Item](q.db, id) }

// Items lists a Task's Items, newest first.
func (q Queries) Items(taskID int64) ([]*task.Item, error) {
	return all[task.Item](q.db.Where("task_id = ?", taskID).Order("id DESC"))
}

// OpenItems lists a Task's Items that still wait, newest first.
func (q Queries) OpenItems(taskID int64) ([]*task.Item, error) {
	return all[task.Item](q.db.Where("task_id = ? AND verdict = ''", taskID).Order("id DESC"))
}

// ItemOf is the newest Item of a Run, or nil.
func (q Queries) ItemOf(runID int64) (*task.Item, error) {
	return first[task.Item](q.db.Where("run_id = ?", runID).Order("id DESC"))
}

// SaveItem stores an Item of a locked Task, and has the messages about it brought up to date.
func (tx *Tx) SaveItem(i *task.Item) error {
	if err := tx.save(i); err != nil {
		return err
	}
	if !i.Open() {
		released := tx.db.Where("item_id = ?", i.ID).Delete(&askee{})
		err := released.Error
		if released.RowsAffected > 0 && i.DecidedBy != "" {
			err = tx.Audit(Audit{Login: i.DecidedBy, Surface: i.DecidedOn, Action: string(i.Verdict), Detail: i.SHA, RunID: i.RunID})
		}
		if err != nil {
			return err
		}
	}
	tx.Stir(i.TaskID)
	tx.Enqueue(jobs.ReportRun{ID: i.RunID})
	tx.Enqueue(jobs.ReportItem{ID: i.ID})
	return nil
}

// Ask opens an Item about a Run, and about its Change if that is not nil.
func (tx *Tx) Ask(kind task.ItemKind, run *task.Run, change *task.Change) error {
	item := &task.Item{Kind: kind, SHA: run.Target.StartSHA}
	if change != nil {
		item.ChangeID, item.SHA = change.ID, change.HeadSHA
	}
	return tx.Open(item, run)
}

// Open stores a new Item about a Run, in place of the open ones that it outdates.
func (tx *Tx) Open(item *task.Item, run *task.Run) error {
	item.TaskID, item.RunID, item.Agent, item.Responsible = run.TaskID, run.ID, run.Agent, run.Requester.Login
	if t, err := tx.LockTask(run.TaskID); err != nil {
		return err
	} else if t.Workflow != nil && t.Workflow.Responsible != "" && run.ID >= t.Workflow.RunID {
		item.Responsible = t.Workflow.Responsible
	}
	if len(run.Target.Reviewers) > 0 {
		item.Responsible = strings.Join(run.Target.Reviewers, " ")
	}
	if err := tx.SettleItems(run.TaskID, item.Outdates, task.Replaced, "", ""); err != nil {
		return err
	}
	err := tx.SaveItem(item)
	for _, login := range item.People() {
		if err == nil {
			_, err = tx.insertNew(&askee{Login: strings.ToLower(login), ItemID: item.ID})
		}
	}
	return err
}

// An askee is a person for whom an open Item waits.
type askee struct {
	Login  string
	ItemID int64
}

// Inbox lists up to limit open Items that wait for a person, oldest first.
func (q Queries) Inbox(login string, limit int) ([]*task.Item, error) {
	mine := q.db.Model(&askee{}).Select("item_id").Where("login = ?", strings.ToLower(login)).Order("item_id").Limit(limit)
	return all[task.Item](q.db.Where("id IN (?)", mine).Order("id"))
}

// ReviewOf is the newest review Item of a commit in a pull request that Pilotfish opened in a repository, or nil.
func (q Queries) ReviewOf(repoID int64, sha string) (*task.Item, error) {
	return first[task.Item](q.db.Select("items.*").Joins("JOIN changes ON changes.id = items.change_id JOIN pulls ON pulls.id = changes.pull_id").
		Where("items.sha = ? AND items.kind = ? AND pulls.repo_id = ? AND pulls.own", sha, task.ReviewChange, repoID).Order("items.id DESC"))
}

// LastReview is the newest Item about a Task's pushed work, or nil.
func (q Queries) LastReview(taskID int64) (*task.Item, error) {
	return first[task.Item](q.db.Where("task_id = ? AND kind = ?", taskID, task.ReviewChange).Order("id DESC"))
}

// AskAgain follows a Run that was to make requested changes and ended without any.
// The Change that was sent back is then up for a decision again, as it is.
func (tx *Tx) AskAgain(run *task.Run) (bool, error) {
	t, err := tx.LockTask(run.TaskID)
	if err != nil || t.Status.Closed() || run.Trigger != task.ByChanges {
		return false, err
	}
	item, err := first[task.Item](tx.db.Where("task_id = ? AND change_id <> 0", run.TaskID).Order("id DESC"))
	if item == nil || item.Verdict != task.RequestChanges {
		return false, err
	}
	change, err := tx.Change(item.ChangeID)
	if err != nil || item.Kind == task.HeldChange && change.State != task.Held {
		return false, err
	}
	return true, tx.Open(&task.Item{Kind: item.Kind, ChangeID: item.ChangeID, SHA: item.SHA}, run)
}

// SettleItems settles those open Items of a locked Task that match.
func (tx *Tx) SettleItems(taskID int64, match func(*task.Item) bool, verdict task.Verdict, by string, on task.Surface) error {
	items, err := tx.OpenItems(taskID)
	if err != nil {
		return err
	}
	for _, item := range items {
		if match(item) && item.Settle(verdict, by, on, Now()) {
			if err := tx.SaveItem(item); err != nil {
				return err
			}
		}
	}
	return nil
}

// LastQuestion is the question that a Run's request answers, or "".
func (q Queries) LastQuestion(run *task.Run) (string, error) {
	if run.Trigger != task.ByAnswer {
		return "", nil
	}
	item, err := first[task.Item](q.db.Where("task_id = ? AND agent = ? AND verdict = ?", run.TaskID, run.Agent, task.Reply).Order("id DESC"))
	if item == nil {
		return "", err
	}
	return item.Question, nil
}

// OpenItemsOfOthers lists the open Items of all Agents but those.
func (q Queries) OpenItemsOfOthers(agents []string) ([]*task.Item, error) {
	return all[task.Item](q.db.Where("id IN (?) AND agent NOT IN ?", q.db.Model(&askee{}).Select("item_id"), agents))
}
