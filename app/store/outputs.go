package store

import "pilotfish/app/task"

// Outputs lists what a Run's present attempt has asked for, oldest first.
func (q Queries) Outputs(r *task.Run) ([]*task.Output, error) {
	return all[task.Output](q.db.Where("run_id = ? AND attempt = ?", r.ID, r.Attempt).Order("id"))
}

// SaveOutput stores an Output.
func (tx *Tx) SaveOutput(o *task.Output) error { return tx.save(o) }
