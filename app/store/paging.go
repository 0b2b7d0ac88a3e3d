package store

import (
	"strings"

	"pilotfish/app/task"
)

// RunFilter selects Runs. Only RepoIDs is required.
type RunFilter struct {
	Page
	RepoIDs []int64
	TaskID  int64
	Agent   string
	State   task.State
}

// RunPage lists Runs without their long texts.
func (q Queries) RunPage(f RunFilter) ([]*task.Run, error) {
	db := f.of(q.db).Omit("agent_config", "request", "launch", "answer", "digest", "checks").Where("repo_id + 0 IN ?", f.RepoIDs)
	if f.TaskID != 0 {
		db = db.Where("task_id = ?", f.TaskID)
	}
	if f.Agent != "" {
		db = db.Where("agent = ?", f.Agent)
	}
	if f.State != "" {
		if db = db.Where("state = ?", f.State); !f.State.Ended() {
			db = db.Where(unended)
		}
	}
	return all[task.Run](db)
}

// InboxPage lists open Items that wait for a person.
func (q Queries) InboxPage(login string, p Page) ([]*task.Item, error) {
	return all[task.Item](p.of(q.db).Where("id IN (?)", q.db.Model(&recipient{}).Select("item_id").Where("login = ?", strings.ToLower(login))))
}
