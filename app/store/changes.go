package store

import (
	"gorm.io/gorm/clause"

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

// SaveChange stores a Change of a locked Task.
func (tx *Tx) SaveChange(c *task.Change) error { return tx.save(c) }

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
