package automation_test

import (
	"strings"
	"testing"

	"pilotfish/app/demo/fake/fakegithub"
	model "pilotfish/app/demo/fake/fakemodel"
	"pilotfish/app/task"
	"pilotfish/app/test/e2e"
	"pilotfish/app/test/testenv"
)

const workflows = `workflows:
  - name: ship
    steps:
      - {name: code, agent: acme-coder, prompt: CODE, on_success: review}
      - {name: review, agent: critic}
  - name: careful
    responsible: hubot
    steps:
      - {name: plan, agent: planner, on_approval: code}
      - {name: code, agent: acme-coder, prompt: CODE, on_approval: again}
      - {name: again, agent: planner}
  - name: stubborn
    max_steps: 3
    steps:
      - {name: try, agent: acme-coder, prompt: CODE, on_failure: explain}
      - {name: explain, agent: planner, on_success: try}
`

func withWorkflows(t *testing.T, database string) (*e2e.World, int) {
	w := e2e.Start(t, e2e.Setup{
		Database: database, Agent: "allow: {prompt: true}", More: workflows,
		Agents: e2e.Agent("planner", "access: read, prompt: PLAN") + ", " +
			e2e.Agent("critic", `access: read, prompt: "REVIEW for ${{ vars.extra.focus }}", inputs: [{name: focus, required: true}]`),
	})
	w.Model.Script("CODE", model.WriteFile("fix.txt", "fixed\n"), model.Say("I fixed it."))
	w.Model.Script("REVIEW", model.Say("Looks right."))
	w.Model.Script("PLAN", model.Say("First this, then that."))
	return w, w.Issue("Login times out")
}

func TestCoderThenReviewer(t *testing.T) {
	t.Parallel()
	testenv.Databases(t, func(t *testing.T, database string) {
		w, number := withWorkflows(t, database)
		w.Comment(e2e.Writer, number, "@ship help")
		w.Contains(w.LastReply(number), "\n- `@ship`: a workflow of `code`, `review`\n")
		w.Comment(e2e.Writer, number, "@ship fix the login")
		w.Contains(w.LastReply(number), "needs the input `focus`", "@ship focus=")

		gate := w.Gate()
		w.Model.Script("REVIEW", model.Say("Looks right.").After(gate.Hold))
		w.Repo.Comment(e2e.Writer, number, "@Ship focus=speed fix the login")
		gate.Reached()
		w.Repo.Comment(e2e.Writer, number, "@stubborn too")
		w.Digest()
		w.Contains(w.LastReply(number), "`ship` is at work here")
		w.Stop()
		gate.Open()
		w.Serve()
		w.Settle()
		e2e.Equal(w, "Runs", story(w, w.Task(number).ID), "acme-coder/mention/completed critic/workflow_step/completed")
		e2e.Equal(w, "what was reviewed", w.Runs(number)[1].Target.StartSHA, w.OnlyPull().HeadSHA)
		w.Contains(w.Prompt(), "REVIEW for speed", "fix the login", "I fixed it.")
		w.Contains(w.BotComments(number, "run")[1].Body, "step `review` of the workflow `ship`", "Looks right.")
		e2e.Equal(w, "still under way", w.Task(number).Workflow != nil, false)
	})
}

func TestStepsThatWaitForApproval(t *testing.T) {
	t.Parallel()
	w, number := withWorkflows(t, "")
	w.Repo.Label(e2e.Writer, number, "agent:careful")
	w.Settle()
	for _, want := range []string{"planner/label/completed", "acme-coder/workflow_step/completed", "planner/workflow_step/completed"} {
		runs := strings.Fields(story(w, 1))
		e2e.Equal(w, "the newest Run", runs[len(runs)-1], want)
		e2e.Equal(w, "status", w.Task(number).Status, task.InReview)
		e2e.Equal(w, "hubot's Inbox", len(inbox(w, e2e.Colleague)), 1)
		w.Click(e2e.ColleagueSlack, w.Card(), "approve")
	}
	e2e.Equal(w, "Runs", len(w.Runs(number)), 3)
}

func TestWhatEndsAWorkflow(t *testing.T) {
	t.Parallel()
	w, _ := withWorkflows(t, "")
	for name, end := range map[string]func(int){
		"stop":    func(n int) { w.Repo.Comment(e2e.Writer, n, "@careful stop") },
		"reject":  func(int) { w.Click(e2e.ColleagueSlack, w.Card(), "reject") },
		"close":   func(n int) { w.Repo.CloseIssue(e2e.Writer, n, "not_planned") },
		"unlabel": func(n int) { w.Repo.Unlabel(e2e.Writer, n, "agent:careful") },
	} {
		number := w.Issue(name)
		w.Repo.Label(e2e.Writer, number, "agent:careful")
		w.Settle()
		e2e.Equal(w, "under way before "+name, w.Task(number).Workflow != nil, true)
		approve := w.Offered(number)
		end(number)
		w.Settle()
		e2e.Equal(w, "under way after "+name, w.Task(number).Workflow != nil, false)
		w.Comment(e2e.Writer, number, approve)
		e2e.Equal(w, "Runs after "+name, len(w.Runs(number)), 1)
	}
}

func TestAStoppedRunIsNoFailure(t *testing.T) {
	t.Parallel()
	w, number := withWorkflows(t, "")
	gate := w.Gate()
	w.Model.Script("CODE", model.Say("Never.").After(gate.Hold))
	w.Repo.Comment(e2e.Writer, number, "@stubborn go")
	gate.Reached()
	w.Comment(e2e.Writer, number, "@acme-coder stop")
	e2e.Equal(w, "Runs", story(w, 1), "acme-coder/mention/canceled")
	w.Contains(w.Status(number), "`stubborn` was stopped by octocat")
}

func TestFailuresLoopsAndRetries(t *testing.T) {
	t.Parallel()
	w, number := withWorkflows(t, "")
	w.Model.Script("CODE", model.Fail(400, "no luck"))
	w.Comment(e2e.Writer, number, "@stubborn go")
	e2e.Equal(w, "a loop", story(w, 1), "acme-coder/mention/failed planner/workflow_step/completed acme-coder/workflow_step/failed")
	e2e.Equal(w, "messages about the limit", told(w, "It has taken 3 steps"), 1)
	e2e.Equal(w, "the Inbox", len(inbox(w, e2e.Writer)), 1)

	number = w.Issue("Another")
	w.Comment(e2e.Writer, number, "@ship focus=speed")
	e2e.Equal(w, "with no on_failure", story(w, 2), "acme-coder/mention/failed")
	w.Model.Script("CODE", model.WriteFile("fix.txt", "fixed\n"))
	w.Comment(e2e.Colleague, number, "@ship retry")
	e2e.Equal(w, "after a retry", story(w, 2), "acme-coder/mention/failed acme-coder/retry/completed critic/workflow_step/completed")
	e2e.Equal(w, "whom the next step acts as", w.Runs(number)[2].Requester.Login, e2e.Writer)
}

func TestALaterStepNeedsTheFirstRequestersAccess(t *testing.T) {
	t.Parallel()
	w, _ := withWorkflows(t, "")
	_, err := w.Server.Intake.Launch(t.Context(), "acme/shop", task.Request{
		Key: "launch", Kind: task.KindAPI, Agent: "careful", Trigger: task.ByLaunch, By: task.Person{Login: e2e.Writer}, Text: "speed it up",
	})
	w.Must(err)
	w.Settle()
	w.Repo.Grant(e2e.Writer, fakegithub.Read)
	w.Click(e2e.ColleagueSlack, w.Card(), "approve")
	e2e.Equal(w, "Runs", story(w, 1), "planner/launch/completed acme-coder/workflow_step/failed")
	w.Contains(w.Card().Plain(), "write access")
}
