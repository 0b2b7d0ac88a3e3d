package intake

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"pilotfish/app/config"
	"pilotfish/app/store"
	"pilotfish/app/task"
	"pilotfish/templates"
)

// refuseSecondTake keeps a label and an assignment from both setting one Agent to the same issue.
func refuseSecondTake(tx *store.Tx, t *task.Task, req task.Request) error {
	if req.Trigger != task.ByAssignment && req.Trigger != task.ByLabel && (req.Trigger != task.ByMention || req.Text != "" || req.ReviewID != 0) {
		return nil
	}
	runs, err := tx.UnendedRuns(t.ID)
	if slices.ContainsFunc(runs, func(r *task.Run) bool { return r.Agent == req.Agent && r.Request == "" && r.Stop == "" }) {
		return ErrRepeat
	}
	return err
}

// queue adds a Run to a locked Task, and reopens the Task if need be.
func queue(tx *store.Tx, t *task.Task, agent *config.Agent, run *task.Run, brief task.Brief) error {
	snapshot, err := json.Marshal(agent)
	if err != nil {
		return err
	}
	run.TaskID, run.RepoID, run.State = t.ID, t.RepoID, task.Queued
	run.Agent, run.AgentConfig = agent.Name, string(snapshot)
	run.Notes, t.Wish = notes(brief), ""
	if err := reopen(t); err != nil {
		return err
	}
	failed := func(i *task.Item) bool { return i.Kind == task.Failure && i.ChangeID == 0 && i.Agent == run.Agent }
	if err := tx.SettleItems(t.ID, failed, task.Replaced, "", ""); err != nil {
		return err
	}
	if err := tx.SaveRun(run); err != nil {
		return err
	}
	if err := tx.Audit(store.Audit{Login: run.Requester.Login, Action: "launch", Detail: fmt.Sprintf("%s in %s (%s)", run.Agent, t.RepoName, run.Trigger), RunID: run.ID}); err != nil {
		return err
	}
	return tx.SaveBrief(run.ID, brief)
}

// answerQuestion takes a person's words to an Agent as the answer to what it asked.
func answerQuestion(tx *store.Tx, t *task.Task, run *task.Run, req task.Request) error {
	if !req.Trigger.Spoken() {
		return nil
	}
	return tx.SettleItems(t.ID, func(i *task.Item) bool {
		asked := i.Kind == task.Question && i.Agent == req.Agent
		if asked && run.Trigger == task.ByMention {
			run.Trigger = task.ByAnswer
		}
		return asked
	}, task.Reply, req.By.Login, task.OnGitHub)
}

// mergedLimit keeps merged requests within a prompt. Past it they go on in another Run.
const mergedLimit = 30_000

// mergeOrQueue adds a person's request to their Run that still waits for the same Agent, or else queues it.
func mergeOrQueue(tx *store.Tx, t *task.Task, agent *config.Agent, run *task.Run, brief task.Brief) (*task.Run, error) {
	runs, err := tx.UnendedRuns(t.ID)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(runs, func(r *task.Run) bool {
		return r.Attempt == 0 && r.Agent == agent.Name && strings.EqualFold(r.Requester.Login, run.Requester.Login) &&
			r.Trigger.Spoken() && run.Trigger.Spoken() && r.Request != "" && run.Request != "" && len(r.Request)+len(run.Request) < mergedLimit &&
			r.Launch.Prompt == run.Launch.Prompt && slices.Equal(r.Launch.Args, run.Launch.Args)
	})
	if i < 0 {
		return run, queue(tx, t, agent, run, brief)
	}
	waiting := runs[i]
	earlier, err := tx.Brief(waiting.ID)
	if err != nil {
		return nil, err
	}
	brief.Absorb(earlier)
	waiting.Request += "\n\n" + run.Request
	waiting.Launch, waiting.RequestedAt = run.Launch, run.RequestedAt
	waiting.Notes = append(notes(brief), templates.Say("merged"))
	if run.Trigger != task.ByMention {
		waiting.Trigger = run.Trigger
	}
	if err := tx.SaveRun(waiting); err != nil {
		return nil, err
	}
	return waiting, tx.SaveBrief(waiting.ID, brief)
}

// Continue queues a Run that follows from another, with the same requester and the same frozen context.
func (in Intake) Continue(tx *store.Tx, t *task.Task, from *task.Run, next *task.Run) error {
	agent, err := in.AgentFor(t.Repo, next.Agent, from.Requester.Login)
	if err != nil {
		return err
	}
	brief, err := tx.Brief(from.ID)
	if err != nil {
		return err
	}
	next.ChatID, next.Mode = from.ChatID, from.Mode
	next.Requester, next.Thread, next.RequestedAt = from.Requester, from.Thread, from.RequestedAt
	// A step's launch was settled when its workflow began.
	if next.Trigger != task.ByStep {
		if next.Launch, err = in.launch(tx.Queries, t, agent, task.Request{Trigger: next.Trigger, By: from.Requester, Text: next.Request, Subject: task.Subject{Number: from.Thread}}); err != nil {
			return err
		}
	}
	// The earlier Run has answered in the threads.
	for i := range brief.Threads {
		for j := range brief.Threads[i].Discussions {
			brief.Threads[i].Discussions[j].Asked = false
		}
	}
	return queue(tx, t, agent, next, brief)
}
