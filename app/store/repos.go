package store

import "pilotfish/app/task"

// MoveRepo gives a repository's Tasks its new name, installation and visibility.
func (tx *Tx) MoveRepo(r task.Repo) error {
	return tx.db.Model(&task.Task{}).Where("repo_id = ?", r.RepoID).Select("installation_id", "repo_name", "private").
		UpdateColumns(task.Task{Repo: r}).Error
}

// BusyTasks lists the Tasks of an installation that have a waiting or working Run.
func (q Queries) BusyTasks(installationID int64) ([]*task.Task, error) {
	busy := q.db.Model(&task.Run{}).Select("task_id").Where(unended)
	return all[task.Task](q.db.Where("installation_id = ? AND id IN (?)", installationID, busy))
}

// OpenPullOn finds the open pull request that Pilotfish made from a branch, or nil.
func (q Queries) OpenPullOn(repoID int64, branch string) (*task.Pull, error) {
	return first[task.Pull](q.db.Where("repo_id = ? AND branch = ? AND own AND state = ?", repoID, branch, task.PullOpen).Order("id DESC"))
}

// MoveRuns has all of a locked Task's Runs follow it to its new issue.
func (tx *Tx) MoveRuns(t *task.Task) error {
	return tx.db.Model(&task.Run{}).Where("task_id = ?", t.ID).UpdateColumns(task.Run{RepoID: t.RepoID, Thread: t.Number}).Error
}
