package automation_test

import (
	"testing"

	model "pilotfish/app/demo/fake/fakemodel"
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

func TestAWorkflowGoesOnAfterARetry(t *testing.T) {
	t.Parallel()
	w, number := withWorkflows(t, "")
	w.Model.Script("CODE", model.Fail(400, "no luck"))
	w.Comment(e2e.Writer, number, "@ship focus=speed")
	e2e.Equal(w, "with no on_failure", story(w, 1), "acme-coder/mention/failed")
	w.Model.Script("CODE", model.WriteFile("fix.txt", "fixed\n"))
	w.Comment(e2e.Colleague, number, "@ship retry")
	e2e.Equal(w, "after a retry", story(w, 1), "acme-coder/mention/failed acme-coder/retry/completed critic/workflow_step/completed")
	e2e.Equal(w, "whom the next step acts as", w.Runs(number)[2].Requester.Login, e2e.Writer)
}
