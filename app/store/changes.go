package store

import (
	"gorm.io/gorm/clause"

	"pilotfish/app/store/jobs"
	"pilotfish/app/task"
)

type bundle struct {
	ChangeID int64 `gorm:"primaryKey;autoIncrement:false"`
	Data     []byte
}

// Change reads one Change.
func (q Queries) Change(id int64) (*task.Change, error) { return get[task.Change](q.db, id) }

// ChangeOf is the newest Change of a Run, or nil.
func (q Queries) ChangeOf(runID int64) (*task.Change, error) {
	return first[task.Change](q.db.Where("run_id = ?", runID).Order("id DESC"))
}

// ChangesIn lists a Task's Changes in the given states, newest first.
func (q Queries) ChangesIn(taskID int64, states ...task.ChangeState) ([]*task.Change, error) {
	return all[task.Change](q.db.Where("task_id = ? AND state IN ?", taskID, states).Order("id DESC"))
}

// LastPushed is the newest Change that reached a pull request, or nil.
func (q Queries) LastPushed(p *task.Pull) (*task.Change, error) {
	return first[task.Change](q.db.Where("task_id = ? AND pull_id = ?", p.TaskID, p.ID).Order("id DESC"))
}

// SaveChange stores a Change of a locked Task, and has its Run's comment brought up to date.
func (tx *Tx) SaveChange(c *task.Change) error {
	tx.Stir(c.TaskID)
	tx.Enqueue(jobs.ReportRun{ID: c.RunID})
	return tx.save(c)
}

// MoveChange is Move and SaveChange. Publishing gets its job.
func (tx *Tx) MoveChange(c *task.Change, to task.ChangeState) error {
	if err := c.Move(to); err != nil {
		return err
	}
	if err := tx.SaveChange(c); err != nil {
		return err
	}
	if to == task.Publishing {
		tx.Enqueue(jobs.PublishChange{ID: c.ID})
	}
	return nil
}

// SaveBundle stores or replaces a Change's commits.
func (tx *Tx) SaveBundle(changeID int64, data []byte) error {
	return tx.db.Clauses(clause.OnConflict{UpdateAll: true}).Create(&bundle{ChangeID: changeID, Data: data}).Error
}

// DeleteBundle removes a Change's commits.
func (tx *Tx) DeleteBundle(changeID int64) error {
	return tx.db.Delete(&bundle{ChangeID: changeID}).Error
}

// Bundle reads a Change's commits.
func (q Queries) Bundle(changeID int64) ([]byte, error) {
	var row bundle
	err := q.db.Where("change_id = ?", changeID).Take(&row).Error
	return row.Data, err
}

// SaveChangeQuietly stores a step that is not worth an edit of the comment.
func (tx *Tx) SaveChangeQuietly(c *task.Change) error { return tx.save(c) }

// Discard sets aside all of a locked Task's work that is not pushed. The reason is Markdown.
func (tx *Tx) Discard(taskID int64, reason string) error {
	changes, err := tx.ChangesIn(taskID, append([]task.ChangeState{task.Publishing}, task.Unpushed...)...)
	if err != nil {
		return err
	}
	for _, change := range changes {
		change.Problem = reason
		if err := tx.MoveChange(change, task.Discarded); err != nil {
			return err
		}
	}
	return nil
}
