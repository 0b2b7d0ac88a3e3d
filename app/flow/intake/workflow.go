package intake

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"pilotfish/app/config"
	"pilotfish/app/store"
	"pilotfish/app/store/jobs"
	"pilotfish/app/task"
	"pilotfish/templates"
)

// addressee finds the Agent that a request starts with, and the workflow if it names one.
func (in Intake) addressee(req task.Request) (*config.Agent, *config.Workflow, error) {
	name := req.Agent
	workflow, ok := in.Config().Workflow(name)
	if ok {
		name = workflow.Steps[0].Agent
	}
	agent, err := in.AgentFor(req.Repo, name, req.By.Login)
	return agent, workflow, err
}

// plan checks a request against every step, so that what a later one lacks is refused while somebody listens.
func (in Intake) plan(q store.Queries, t *task.Task, workflow *config.Workflow, req task.Request) (*task.Workflow, error) {
	plan := &task.Workflow{Name: workflow.Name, Responsible: workflow.Responsible, Trigger: req.Trigger, Limit: workflow.MaxSteps}
	given, unused := req.Launch, maps.Clone(req.Launch.Inputs)
	for _, step := range workflow.Steps {
		agent, err := in.AgentFor(req.Repo, step.Agent, req.By.Login)
		if err != nil {
			return nil, err
		}
		req.Trigger, req.Launch = task.ByStep, given
		req.Launch.Prompt, req.Launch.Inputs = cmp.Or(given.Prompt, string(step.Prompt)), map[string]string{}
		for _, input := range agent.Inputs {
			if value, ok := given.Inputs[input.Name]; ok {
				req.Launch.Inputs[input.Name] = value
				delete(unused, input.Name)
			}
		}
		launch, err := in.launch(q, t, agent, req)
		if err != nil {
			return nil, err
		}
		plan.Steps = append(plan.Steps, task.Step{
			Name: step.Name, Agent: agent.Name, Launch: launch, OnSuccess: step.OnSuccess, OnFailure: step.OnFailure, OnApproval: step.OnApproval,
		})
		// A request's own prompt and args are for the first step.
		given.Prompt, given.Args = "", nil
	}
	if len(unused) > 0 {
		return nil, templates.Refuse("input_unknown", workflow.Name, slices.Min(slices.Collect(maps.Keys(unused))))
	}
	return plan, nil
}

// begin queues a workflow's first step. It takes the place of one that only waits for a person.
func (in Intake) begin(tx *store.Tx, t *task.Task, workflow *config.Workflow, req task.Request, agent *config.Agent, run *task.Run, brief task.Brief) error {
	if working, err := atWork(tx, t); err != nil {
		return err
	} else if working && t.Workflow != nil {
		return templates.Refuse("workflow_busy", t.Workflow.Name, "@"+t.Workflow.Name+" stop")
	}
	plan, err := in.plan(tx.Queries, t, workflow, req)
	if err != nil {
		return err
	}
	t.Workflow, run.Launch = plan, plan.Step().Launch
	if err := queue(tx, t, agent, run, brief); err != nil {
		return err
	}
	return enter(tx, plan, 0, run)
}

func enter(tx *store.Tx, w *task.Workflow, index int, run *task.Run) error {
	w.At, w.RunID = index, run.ID
	w.Taken++
	run.Notes = append(run.Notes, templates.Say("workflow_step", w.Step().Name, w.Name))
	return tx.SaveRun(run)
}

func atWork(tx *store.Tx, t *task.Task) (bool, error) {
	runs, err := tx.UnendedRuns(t.ID)
	if len(runs) > 0 || err != nil {
		return true, err
	}
	changes, err := tx.ChangesIn(t.ID, task.Publishing)
	return len(changes) > 0, err
}

// Proceed queues the next step of a locked Task's workflow, or ends it, once the current step is decided.
func (in Intake) Proceed(tx *store.Tx, t *task.Task) error {
	if working, err := atWork(tx, t); working || err != nil {
		return err
	}
	runs, runsErr := tx.Runs(t.ID)
	changes, changesErr := tx.ChangesIn(t.ID, append([]task.ChangeState{task.Discarded}, task.Unpushed...)...)
	items, itemsErr := tx.Items(t.ID)
	if err := errors.Join(runsErr, changesErr, itemsErr); err != nil {
		return err
	}
	w := t.Workflow
	index, ended := w.Next(w.Outcome(runs, changes, items))
	if ended {
		t.Workflow = nil
	}
	if index < 0 {
		return nil
	}
	from := runs[slices.IndexFunc(runs, func(r *task.Run) bool { return r.ID == w.RunID })]
	err := in.step(tx, t, from, index)
	refusal, refused := errors.AsType[task.Refusal](err)
	if !refused {
		return err
	}
	t.Workflow = nil
	text := templates.Say("workflow_ended", w.Name, w.Steps[index].Name, templates.Markdown(in.URL(fmt.Sprintf("/tasks/%d", t.ID))), templates.Markdown(refusal))
	tx.Enqueue(jobs.Tell{Key: fmt.Sprintf("workflow:%d", from.ID), Login: cmp.Or(w.Responsible, from.Requester.Login), Text: text})
	from.Notes = append(from.Notes, text)
	return tx.SaveRun(from)
}

// step follows from the first Run of the step before, and so has the first requester, request and context.
func (in Intake) step(tx *store.Tx, t *task.Task, from *task.Run, index int) error {
	w := t.Workflow
	if w.Taken >= w.Limit {
		return templates.Refuse("workflow_limit", templates.Count(w.Limit, "step"))
	}
	next := &task.Run{Agent: w.Steps[index].Agent, Trigger: task.ByStep, Request: from.Request, Launch: w.Steps[index].Launch}
	if err := in.Continue(tx, t, from, next); err != nil {
		return err
	}
	// An answer or a failure that the next step takes up asks nothing of a person. Commits still do.
	takenUp := func(i *task.Item) bool { return i.RunID >= from.ID && i.ChangeID == 0 }
	if err := tx.SettleItems(t.ID, takenUp, task.Replaced, "", ""); err != nil {
		return err
	}
	return enter(tx, w, index, next)
}

// agentOn is the Agent that an order is for. A workflow's name stands for its current step.
func (o Order) agentOn(t *task.Task) string {
	if t.Workflow != nil && t.Workflow.Name == o.Agent {
		return t.Workflow.Step().Agent
	}
	return o.Agent
}

// abandon ends a workflow at a person's word, which may come while no Run is there to show it.
func abandon(tx *store.Tx, t *task.Task, o Order) error {
	w := t.Workflow
	t.Workflow = nil
	run, err := tx.Run(w.RunID)
	if err != nil {
		return err
	}
	run.Notes = append(run.Notes, templates.Say("workflow_stopped", w.Name, o.By.Login))
	if err := tx.SaveRun(run); err != nil {
		return err
	}
	return tx.Audit(store.Audit{Login: o.By.Login, Surface: o.On, Action: "stop workflow", Detail: w.Name, RunID: run.ID})
}

// Unlabel ends the workflow that a label began no later than at.
func (in Intake) Unlabel(ctx context.Context, taskID int64, name, reason string, at time.Time) error {
	return in.Store.WithTask(ctx, taskID, func(tx *store.Tx, t *task.Task) error {
		w := t.Workflow
		if w == nil || w.Name != name || w.Trigger != task.ByLabel {
			return nil
		}
		first, err := tx.Run(w.RunID)
		if err != nil || first.RequestedAt.After(at) {
			return err
		}
		t.Workflow = nil
		runs, err := tx.UnendedRuns(t.ID)
		for _, run := range runs {
			if run.ID >= w.RunID && run.Agent == w.Step().Agent {
				err = errors.Join(err, tx.CancelRun(run, reason))
			}
		}
		return err
	})
}
