package store

import (
	"context"
	"database/sql"
	"reflect"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"pilotfish/app/ops/metrics"
	"pilotfish/app/store/cluster"
	"pilotfish/app/store/jobs"
	"pilotfish/app/task"
)

// Queries read, inside a transaction or outside one.
type Queries struct{ db *gorm.DB }

// Read queries what is committed.
func (s *Store) Read(ctx context.Context) Queries { return Queries{s.reader.WithContext(ctx)} }

// Tx is a transaction. Nothing in it may call GitHub or Slack.
type Tx struct {
	Queries
	jobs.Batch
	store *Store
	// locked holds each locked Task, and stirred those whose Runs, Changes or Items changed.
	locked  map[int64]*task.Task
	stirred map[int64]bool
	counts  []func(*metrics.Counters)
}

// Write commits what work does together with the jobs that it causes.
func (s *Store) Write(ctx context.Context, work func(*Tx) error) error {
	tx := &Tx{store: s, locked: map[int64]*task.Task{}, stirred: map[int64]bool{}}
	err := s.writer.WithContext(ctx).Transaction(func(db *gorm.DB) error {
		tx.db = db
		if err := work(tx); err != nil {
			return err
		}
		for id := range tx.stirred {
			if err := tx.advance(id); err != nil {
				return err
			}
		}
		if len(tx.stirred) > 0 && s.postgres() {
			if err := db.Exec("SELECT pg_notify(?, ?)", cluster.ChangedTopic, s.member.ID).Error; err != nil {
				return err
			}
		}
		return s.Jobs.Insert(ctx, db.Statement.ConnPool.(*sql.Tx), &tx.Batch)
	})
	if err != nil {
		return err
	}
	s.Jobs.Announce(&tx.Batch)
	for _, count := range tx.counts {
		count(s.Counters)
	}
	if len(tx.stirred) > 0 {
		s.member.Changed.Fire()
	}
	return nil
}

// Enqueue commits jobs that no change of state goes with.
func (s *Store) Enqueue(ctx context.Context, due ...jobs.Job) error {
	if len(due) == 0 {
		return nil
	}
	return s.Write(ctx, func(tx *Tx) error {
		for _, job := range due {
			tx.Enqueue(job)
		}
		return nil
	})
}

// LockTask must come before reading anything of the Task that will be changed.
// Changes to the Task are saved at the commit, after Stir.
func (tx *Tx) LockTask(id int64) (*task.Task, error) {
	if t := tx.locked[id]; t != nil {
		return t, nil
	}
	query := tx.db
	if tx.store.postgres() {
		query = query.Clauses(clause.Locking{Strength: "NO KEY UPDATE"})
	}
	t, err := get[task.Task](query, id)
	if err == nil {
		tx.locked[id] = t
	}
	return t, err
}

// Serialize makes transactions that use the same key go one at a time.
func (tx *Tx) Serialize(key string) error {
	if !tx.store.postgres() {
		return nil
	}
	return tx.db.Exec("SELECT pg_advisory_xact_lock(hashtextextended(?, 1))", key).Error
}

// WithTask is Write with one Task locked, and saved afterwards.
func (s *Store) WithTask(ctx context.Context, id int64, work func(*Tx, *task.Task) error) error {
	return s.Write(ctx, func(tx *Tx) error {
		t, err := tx.LockTask(id)
		if err != nil {
			return err
		}
		tx.Stir(id)
		return work(tx, t)
	})
}

// LockRun locks a Run's Task and reads the Run.
func (tx *Tx) LockRun(id int64) (*task.Task, *task.Run, error) {
	run, err := get[task.Run](tx.db.Select("task_id"), id)
	if err != nil {
		return nil, nil, err
	}
	t, err := tx.LockTask(run.TaskID)
	if err != nil {
		return nil, nil, err
	}
	run, err = tx.Run(id)
	return t, run, err
}

// Stir has the Task's status and its line of Runs worked out again, and saved, at the commit.
func (tx *Tx) Stir(taskID int64) { tx.stirred[taskID] = true }

func (tx *Tx) save(row any) error {
	cleanStrings(reflect.ValueOf(row).Elem())
	return tx.db.Save(row).Error
}

// CleanText replaces what PostgreSQL refuses in text: NUL, and bytes that are not UTF-8.
func CleanText(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "\uFFFD"), "\uFFFD")
}

func cleanStrings(row reflect.Value) {
	for _, field := range row.Fields() {
		if field.Kind() == reflect.String {
			field.SetString(CleanText(field.String()))
		}
	}
}

func get[T any](db *gorm.DB, id int64) (*T, error) {
	row := new(T)
	if err := db.Where("id = ?", id).Take(row).Error; err != nil {
		return nil, err
	}
	return row, nil
}

// first returns nil when the query finds nothing.
func first[T any](db *gorm.DB) (*T, error) {
	rows, err := all[T](db.Limit(1))
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	return rows[0], nil
}

func all[T any](db *gorm.DB) (rows []*T, err error) {
	err = db.Find(&rows).Error
	return rows, err
}

// insertNew reports false when the row's key is taken.
func (tx *Tx) insertNew(row any) (bool, error) {
	cleanStrings(reflect.ValueOf(row).Elem())
	result := tx.db.Clauses(clause.OnConflict{DoNothing: true}).Create(row)
	return result.RowsAffected > 0, result.Error
}
