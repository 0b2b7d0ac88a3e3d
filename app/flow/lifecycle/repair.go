package lifecycle

import (
	"context"
	"crypto/rand"
	"errors"

	"pilotfish/app/store"
	"pilotfish/app/task"
)

const repaired = "tasks repaired"

// Repair gives every open Task what it needs, once in the life of a database. Data of format 1 can have work that
// awaits a decision with no Item, messages that were left out of date, and held Changes with no key to their diff.
func (l *Lifecycle) Repair(ctx context.Context) error {
	q := l.Store.Read(ctx)
	if done, err := q.MarkAt(repaired); err != nil || !done.IsZero() {
		return err
	}
	ids, err := q.OpenTasks()
	for _, id := range ids {
		err = errors.Join(err, l.Update(ctx, id, repair))
	}
	if err != nil {
		return err
	}
	return l.Store.Write(ctx, func(tx *store.Tx) error { return tx.SetMark(repaired, l.Now()) })
}

func repair(e *Edit) error {
	for due := range e.started {
		// Only an answer that came with a Change can have said that it was not pushed.
		if due.Job == task.RestoreReady || due.Job == task.AnswerThreads && due.Cause != "" && e.Pull(e.Run(due.ID).Target.Pull).IsOpen() {
			delete(e.started, due)
		}
	}
	for _, change := range e.Changes {
		if change.State == task.Held && change.DiffKey == "" {
			change.DiffKey = rand.Text()
		}
	}
	for _, item := range e.Items {
		if item.Open() {
			e.tellOfItem(item)
		}
	}
	return nil
}
