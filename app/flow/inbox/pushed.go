package inbox

import (
	"context"

	"pilotfish/app/clients/github"
	"pilotfish/app/store"
	"pilotfish/app/task"
)

// Pushed follows somebody else's push to an Agent's pull request. What was asked or
// approved named another commit, so the pull request is a draft again and a new review is asked for.
func (in Inbox) Pushed(ctx context.Context, repo task.Repo, number int) error {
	pull, err := in.Store.Read(ctx).PullByNumber(repo.RepoID, number)
	if !pull.IsOpen() {
		return err
	}
	return in.InTurn(ctx, pull.TaskID, func() error {
		q := in.Store.Read(ctx)
		live, err := in.Repo(repo).Pull(ctx, number)
		if err != nil || !live.Open {
			return err
		}
		last, err := q.LastReview(pull.TaskID)
		if last == nil || last.SHA == live.HeadSHA || !last.Open() && (!last.Verdict.Accepts() || !pull.Own) {
			return err
		}
		// Our own push may be on its way to being recorded.
		if publishing, err := q.ChangesIn(pull.TaskID, task.Publishing); err != nil || len(publishing) > 0 && publishing[0].HeadSHA == live.HeadSHA {
			return err
		}
		if last.Verdict.Accepts() && !live.Draft {
			if err := in.Repo(repo).MarkDraft(ctx, live); err != nil && !github.Permanent(err) {
				return err
			}
		}
		return in.Store.WithTask(ctx, pull.TaskID, func(tx *store.Tx, t *task.Task) error {
			run, err := tx.Run(last.RunID)
			if err != nil || t.Status.Closed() {
				return err
			}
			return tx.Open(&task.Item{Kind: task.ReviewChange, ChangeID: last.ChangeID, SHA: live.HeadSHA}, run)
		})
	})
}
