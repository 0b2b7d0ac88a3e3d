package report

import (
	"context"
	"encoding/json"
	"fmt"

	"pilotfish/app/store"
	"pilotfish/app/task"
	"pilotfish/templates"
)

// PlanKey is the key of the issue that a Run's plan becomes.
func PlanKey(runID int64) string { return fmt.Sprintf("plan:%d", runID) }

// PlanOf is what a completed Run proposed, or nil.
func (r *Reporter) PlanOf(ctx context.Context, run *task.Run) (plan *task.Proposal, err error) {
	outputs, err := r.Store.Read(ctx).Outputs(run)
	if output := task.LastOutput(outputs, task.OutPlan); output != nil && run.State == task.Completed {
		err = json.Unmarshal([]byte(output.Body), &plan)
	}
	return plan, err
}

// chat keeps the one Slack message that stands for a Run in a chat.
func (r *Reporter) chat(ctx context.Context, run *task.Run) error {
	if r.Slack == nil {
		return nil
	}
	key := fmt.Sprintf("chat:%d", run.ID)
	return r.Store.Exclusive(ctx, key, func() (err error) {
		q := r.Store.Read(ctx)
		var v templates.Chat
		if v.Run, err = r.View(ctx, run.ID, nil); err != nil {
			return err
		}
		if v.Chat, err = q.Chat(run.ChatID); err != nil {
			return err
		}
		if v.Plan, err = r.PlanOf(ctx, v.Run.Run); err != nil {
			return err
		}
		if issue, err := q.Post(PlanKey(run.ID)); err != nil {
			return err
		} else if issue != nil {
			v.PlanURL = issue.URL
		}
		if v.Shared, err = r.Shared(ctx, v.Chat.Channel); err != nil {
			return err
		}
		card, err := templates.Message("chat", v)
		if err != nil {
			return err
		}
		return r.KeepMessage(ctx, store.Post{Key: key, Channel: v.Chat.Channel, ThreadTS: v.Chat.ThreadTS}, card)
	})
}
