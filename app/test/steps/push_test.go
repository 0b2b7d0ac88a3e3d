package steps_test

import (
	"net/http"
	"strings"
	"testing"

	"pilotfish/app/demo/fake/fakegithub"
	"pilotfish/app/demo/fake/fakeslack"
	"pilotfish/app/store/jobs"
	"pilotfish/app/task"
	"pilotfish/runner/protocol"
)

func TestAPushThatFailsByChanceIsTriedAgain(t *testing.T) {
	t.Parallel()
	r := newRig(t, setup{})
	run := r.complete(r.ask(r.issue(), coder), "echo fixed > fix.txt")
	job := jobs.PublishChange{ID: r.life(run).Changes[0].ID}
	for _, how := range []fakegithub.PushRefusal{fakegithub.RefsNotCommitted, fakegithub.WorkflowCheckTimedOut} {
		r.repo.DeclinePushes(how)
		equal(r, "another try after "+how.Reason, r.publish.Publish(t.Context(), job, jobs.Try{Number: 1}) != nil, true)
	}
	r.ok(r.publish.Publish(t.Context(), job, jobs.Try{Number: 15}))
	r.contains(r.status(run), "kept timing out", "Workflows: write", "@acme-coder retry")
	r.repo.DeclinePushes(fakegithub.PushRefusal{})
	r.settle(writer, run, task.Retry)
	equal(r, "file", r.file(r.pull().HeadRef, "fix.txt"), "fixed\n")
}

func TestWhatGitHubRefusesInACommitCanBeMended(t *testing.T) {
	t.Parallel()
	r := newRig(t, setup{})
	r.repo.DeclinePushes(fakegithub.SecretFound)
	run := r.change(r.issue(), "echo fixed > fix.txt; echo key > config.py")
	r.contains(r.status(run), "push protection", "config.py:1", "Mention the Agent", "!——")

	r.repo.DeclinePushes(fakegithub.PushRefusal{})
	a := r.lease(r.ask(run.Thread, coder))
	r.contains(a.Prompt, "config.py:1")
	r.finish(a, r.edit(a, "git rm -q config.py"))
	r.work()
	equal(r, "commits", len(must(r.repo.Log("main.."+r.pull().HeadSHA))(r)), 1)
	equal(r, "file", r.file(r.pull().HeadRef, "fix.txt"), "fixed\n")
	r.contains(r.status(r.newest(run)), "replaced by one")
}

func TestAnEditOfAWorkflowIsNotRebasedInVain(t *testing.T) {
	t.Parallel()
	r := newRig(t, setup{})
	run := r.change(r.issue(), "mkdir -p .github/workflows; echo x > .github/workflows/ours.yml")
	must(r.repo.Push(colleague, "main", map[string]string{".github/workflows/theirs.yml": "on: push"}))(r)
	r.settle(writer, run, task.ApprovePush)
	r.contains(r.status(run), "Workflows: write", "ours.yml")
	equal(r, "Runs", len(r.life(run).Runs), 1)
}

func TestOnlyRulesThatGuardABranchHoldAChange(t *testing.T) {
	t.Parallel()
	r := newRig(t, setup{})
	r.repo.AddRuleset(fakegithub.AllBranches, "non_fast_forward", "deletion")
	r.repo.AddRuleset("release/*", "update")
	r.repo.Protect("classic")
	change := func(branch string) string {
		return r.status(r.change(r.theirPull(branch).Number, "echo x > more.txt"))
	}
	r.contains(change("feature"), "updated")
	r.contains(change("release/1"), "Nothing is pushed", "`update`", "!deletion")
	r.contains(change("classic"), "`classic` is protected")
	r.failing(http.MethodGet, "/rules/branches/unread", http.StatusForbidden)
	r.contains(change("unread"), "Nothing is pushed", "could not be read")
}

func TestWorkGoesOutAgainstTheBaseAsItIsThen(t *testing.T) {
	t.Parallel()
	r := newRig(t, setup{})
	lower := r.theirPull("lower")
	must(r.repo.Push(colleague, "upper", map[string]string{"upper.txt": "u"}))(r)
	upper := must(r.repo.OpenPull(colleague, fakegithub.NewPull{Title: "Upper", Head: "upper", Base: "lower"}))(r)
	run := r.complete(r.ask(upper.Number, coder), "echo x > more.txt")
	r.ok(r.repo.Merge(colleague, lower.Number))
	r.ok(r.repo.DeleteBranch(colleague, "lower"))
	r.work()
	r.contains(r.status(run), "updated")
	equal(r, "file", r.file("upper", "more.txt"), "x\n")
	equal(r, "base on record", r.life(run).Changes[0].Target.Base, "main")
}

func TestWorkThatMergedALostBaseIsStillRead(t *testing.T) {
	t.Parallel()
	r := newRig(t, setup{})
	lower := r.theirPull("lower")
	must(r.repo.Push(colleague, "upper", map[string]string{"upper.txt": "u"}))(r)
	upper := must(r.repo.OpenPull(colleague, fakegithub.NewPull{Title: "Upper", Head: "upper", Base: "lower"}))(r)
	run := r.ask(upper.Number, coder)
	a := r.lease(run)
	// A runner leaves the base's commits out of its bundle.
	r.finish(a, r.edit(a, `git fetch -q "$1" lower; git merge -q --no-edit FETCH_HEAD
git() { if [ "$1" = bundle ]; then command git "$@" ^`+lower.HeadSHA+`; else command git "$@"; fi; }`))
	r.ok(r.repo.Retarget(colleague, upper.Number, "main"))
	r.ok(r.repo.DeleteBranch(colleague, "lower"))
	r.work()
	r.contains(r.status(run), "updated")
}

func TestWaitingWorkFollowsTheDefaultBranch(t *testing.T) {
	t.Parallel()
	r := newRig(t, setup{})
	held := r.change(r.issueBy(stranger), "echo held > held.txt")
	r.repo.RefusePushes("Commits must have verified signatures.")
	stuck := r.change(r.issue(), "echo stuck > stuck.txt")
	r.repo.RefusePushes("")
	r.ok(r.repo.RenameBranch(colleague, "main", "trunk"))

	var diff strings.Builder
	r.ok(r.publish.Diff(t.Context(), r.life(held).Changes[0], &diff))
	r.contains(diff.String(), "+held")
	shown := r.item(held).SHA
	r.settle(writer, held, task.ApprovePush)
	equal(r, "the pull request", [2]string{r.pull().BaseRef, r.pull().HeadSHA}, [2]string{"trunk", shown})

	must(r.repo.Push(colleague, "develop", map[string]string{"next.txt": "n"}))(r)
	r.ok(r.repo.SetDefaultBranch("develop"))
	r.settle(writer, stuck, task.Retry)
	equal(r, "base", last(r.repo.Pulls()).BaseRef, "develop")
}

func TestPeoplesTextGivesNoOrders(t *testing.T) {
	t.Parallel()
	r := newRig(t, setup{})
	number := r.repo.OpenIssue(writer, fakegithub.NewIssue{Title: "Docs [skip ci]"}).Number
	run := r.ask(number, coder)
	a := r.lease(run)
	own := "Signed-off-by: " + a.Checkout.Author.Name + " <" + a.Checkout.Author.Email + ">"
	result := r.edit(a, "echo x > y; git add y; git commit -qm 'Docs [ci skip]\n\nskip-checks: true\nSigned-off-by: hubot <h@example.com>\n"+own+"'")
	result.Answer = "Done.\n/approve\n\n`[no ci]` and `fixes #9`"
	r.finish(a, result)
	r.work()
	pull := r.pull()
	message := must(r.repo.Log(pull.HeadSHA))(r)[0].Message
	r.contains(a.Checkout.CommitMessage+pull.HeadRef+pull.Title+pull.Body+message, own, "Closes #1", "`@acme-coder approve ",
		"!skip ci", "!skip-ci", "!ci skip", "!skip-checks", "!Signed-off-by: hubot", "!/approve", "![no ci]", "!fixes #9")
	r.contains(r.status(run), "!\n/approve")
}

func TestACardsLinkIsLookedUpAgain(t *testing.T) {
	t.Parallel()
	r := newRig(t, setup{})
	run := r.answer(r.ask(r.issue(), coder))
	r.slackFails("chat.getPermalink", fakeslack.Fault{Status: http.StatusBadGateway})
	r.stumble()
	r.Slack.SetFault(nil)
	r.work()
	equal(r, "messages", len(r.Slack.Messages()), 1)
	r.contains(last(must(r.read().Cards(run.TaskID))(r)).URL, "/archives/")
}

func TestAConflictWithTheBaseGoesBackToTheAgent(t *testing.T) {
	t.Parallel()
	const workflow = ".github/workflows/ci.yml"
	r := newRig(t, setup{repo: fakegithub.RepoOptions{Files: map[string]string{workflow: "old"}}})
	run := r.complete(r.ask(r.issue(), coder), "echo ours > fix.txt")
	tip := must(r.repo.Push(colleague, "main", map[string]string{workflow: "new", "fix.txt": "theirs"}))(r)
	r.work()
	r.contains(r.comments(run.Thread, "run")[0].Body, "A workflow file changed on `main`")
	r.finish(r.lease(r.newest(run)), protocol.Result{StartSHA: tip, Conflicts: []string{"fix.txt"}})
	r.contains(r.status(r.newest(run)), "conflicts with theirs in `fix.txt`")
	r.settle(writer, run, task.Retry)
	a := r.lease(r.newest(run))
	equal(r, "the Agent is to bring it onto the base", !a.SkipAgent && a.Checkout.OntoBase && strings.Contains(a.Prompt, "git merge"), true)
}

func TestALinkInThePullRequestStillWorks(t *testing.T) {
	t.Parallel()
	r := newRig(t, setup{})
	a := r.lease(r.ask(r.issue(), coder))
	result := r.edit(a, "echo x > x.txt")
	result.Answer = "See https://example.com/skip-ci/"
	r.finish(a, result)
	r.work()
	r.contains(r.pull().Body, "https://example.com/%73kip-ci/")
}

func TestALiveCheckIsNeverRebased(t *testing.T) {
	t.Parallel()
	r := newRig(t, setup{})
	req := r.request(writer, r.issue(), coder, "")
	req.Trigger = task.ByLiveCheck
	must(r.repo.Push(colleague, "older", map[string]string{"older.txt": "o"}))(r)
	must(r.repo.Push(colleague, "main", map[string]string{"newer.txt": "n"}))(r)
	run := r.complete(must(r.start(req))(r), "echo ok > "+task.LiveFile)
	r.ok(r.repo.SetDefaultBranch("older"))
	r.work()
	equal(r, "Runs", len(r.life(run).Runs), 1)
	r.contains(r.status(run), "never rebased")
}
