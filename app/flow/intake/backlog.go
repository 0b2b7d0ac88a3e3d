package intake

import (
	"context"
	"errors"

	"pilotfish/app/store"
	"pilotfish/app/store/jobs"
	"pilotfish/app/task"
	"pilotfish/templates"
)

// Park records an issue that was handed to an Agent while in the backlog, and says that it waits.
func (in Intake) Park(ctx context.Context, req task.Request, label string) error {
	if err := in.Authorize(ctx, req.Repo, req.By.Login); err != nil {
		return err
	}
	if _, _, err := in.addressee(req); err != nil {
		return err
	}
	return in.Store.Write(ctx, func(tx *store.Tx) error {
		t, err := taskFor(tx, req, nil)
		if err != nil {
			return err
		}
		tx.Stir(t.ID)
		tx.Enqueue(jobs.Reply{Key: "backlog:" + req.Key, Repo: req.Repo, Thread: req.Subject.Number, Text: templates.Say("backlog", req.Agent, label)})
		t.Wish = task.Backlog
		return reopen(t)
	})
}

// Retire cancels the work of Agents that are archived or no longer configured.
func (in Intake) Retire(ctx context.Context) error {
	agents := []string{""}
	for _, agent := range in.Config().Agents {
		agents = append(agents, agent.Name)
	}
	ids, err := in.Store.Read(ctx).UnendedRunsOfOthers(agents)
	if err != nil {
		return err
	}
	for _, id := range ids {
		err := in.Store.Write(ctx, func(tx *store.Tx) error {
			_, run, err := tx.LockRun(id)
			if err != nil {
				return err
			}
			return tx.CancelRun(run, templates.Say("agent_retired"))
		})
		if err != nil {
			return err
		}
	}
	// Nobody is left to answer or to retry. Finished work still awaits its decision.
	items, err := in.Store.Read(ctx).OpenItemsOfOthers(agents)
	for _, item := range items {
		if item.Kind == task.Question || item.Kind == task.Failure && item.ChangeID == 0 {
			err = errors.Join(err, in.Store.WithTask(ctx, item.TaskID, func(tx *store.Tx, t *task.Task) error {
				return tx.SettleItems(t.ID, func(i *task.Item) bool { return i.ID == item.ID }, task.Closed, "", "")
			}))
		}
	}
	return err
}
