package steps_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pilotfish/app/demo/fake/fakegithub"
	"pilotfish/app/demo/fake/fakeslack"
	"pilotfish/app/task"
	"pilotfish/runner/protocol"
)

const workflows = `workflows:
  - name: careful
    responsible: hubot
    steps:
      - {name: plan, agent: acme-docs, on_approval: code}
      - {name: code, agent: acme-coder, on_approval: again}
      - {name: again, agent: acme-docs}
  - name: stubborn
    max_steps: 3
    steps:
      - {name: try, agent: acme-coder, on_failure: explain}
      - {name: explain, agent: acme-docs, on_success: try}
`

// story tells of each Run of a Task.
func (r *rig) story(run *task.Run) string {
	var runs []string
	for _, run := range r.life(run).Runs {
		runs = append(runs, fmt.Sprintf("%s/%s/%s", run.Agent, run.Trigger, run.State))
	}
	return strings.Join(runs, " ")
}

func TestAWorkflowsStepsWaitForApproval(t *testing.T) {
	t.Parallel()
	r := newRig(t, setup{more: workflows})
	run := r.ask(r.issue(), "careful")
	for step := 1; step <= 3; step++ {
		if step == 2 {
			r.complete(r.newest(run), "echo fixed > fix.txt")
		} else {
			r.answer(r.newest(run))
		}
		r.work()
		equal(r, "Runs before the approval", len(r.life(run).Runs), step)
		equal(r, "status", r.life(run).Task.Status, task.InReview)
		equal(r, "who is asked", r.item(run).Responsible, colleague)
		r.settle(colleague, run, task.Approve)
	}
	equal(r, "Runs", r.story(run), "acme-docs/mention/completed acme-coder/workflow_step/completed acme-docs/workflow_step/completed")
}

func TestAWorkflowThatLoopsEndsAtItsLimit(t *testing.T) {
	t.Parallel()
	r := newRig(t, setup{more: workflows})
	run := r.ask(r.issue(), "stubborn")
	for _, outcome := range []protocol.Outcome{protocol.Failed, protocol.Completed, protocol.Failed} {
		r.finish(r.lease(r.newest(run)), protocol.Result{Outcome: outcome})
		r.work()
	}
	equal(r, "Runs", r.story(run), "acme-coder/mention/failed acme-docs/workflow_step/completed acme-coder/workflow_step/failed")
	told := slices.DeleteFunc(r.Slack.Messages(), func(m fakeslack.Message) bool { return !strings.Contains(m.Plain(), "It has taken 3 steps") })
	equal(r, "messages about the limit", len(told), 1)
	equal(r, "open Items", len(slices.DeleteFunc(r.life(run).Items, func(i *task.Item) bool { return !i.Open() })), 1)
}

func TestAStoppedStepIsNoFailure(t *testing.T) {
	t.Parallel()
	r := newRig(t, setup{more: workflows})
	run := r.ask(r.issue(), "stubborn")
	a := r.lease(run)
	r.ok(r.intake.Stop(t.Context(), r.order(writer, run)))
	r.finish(a, protocol.Result{Outcome: protocol.Canceled})
	equal(r, "Runs", r.story(run), "acme-coder/mention/canceled")
	r.contains(r.status(run), "`stubborn` was stopped by octocat")
}

func TestALaterStepNeedsTheFirstRequestersAccess(t *testing.T) {
	t.Parallel()
	r := newRig(t, setup{more: workflows})
	run := r.answer(must(r.intake.Launch(t.Context(), "acme/shop", task.Request{
		Key: r.key(), Kind: task.KindAPI, Agent: "careful", Trigger: task.ByLaunch, By: task.Person{Login: writer}, Text: "speed it up",
	}))(r))
	r.repo.Grant(writer, fakegithub.Read)
	r.settle(colleague, run, task.Approve)
	equal(r, "the next Run", r.take(), nil)
	r.work()
	equal(r, "Runs", r.story(run), "acme-docs/launch/completed acme-coder/workflow_step/failed")
	r.contains(r.card().Plain(), "write access")
}
