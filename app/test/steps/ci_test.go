package steps_test

import (
	"testing"

	"pilotfish/app/demo/fake/fakegithub"
	"pilotfish/app/task"
)

// ci is the newest card, once all news of CI is in.
func (r *rig) ci() string {
	r.t.Helper()
	r.hear("check_run", "check_suite", "status")
	return r.card().Plain()
}

func TestCIHasPassedOnlyIfEverythingDid(t *testing.T) {
	t.Parallel()
	r := newRig(t, setup{agent: "ci_fixes: 0"})
	_, pull := r.fix()
	sha := pull.HeadSHA
	r.repo.FinishCheck(sha, "lint", "success", "")
	for _, c := range [][2]string{
		{"cancelled", "did not pass"}, {"neutral", "passed"}, {"action_required", "did not pass"}, {"timed_out", "❌ failed"}, {"skipped", "passed"},
	} {
		r.repo.FinishCheck(sha, "test", c[0], "")
		r.contains(r.ci(), "CI:* "+c[1])
	}
	for _, c := range [][2]string{{"pending", "running"}, {"error", "❌ failed"}, {"success", "passed"}} {
		r.repo.SetStatus(sha, "jenkins", c[0], "")
		r.contains(r.ci(), "CI:* "+c[1])
	}
	r.repo.StartCheck(sha, "test")
	r.contains(r.ci(), "CI:* running")
	r.repo.FinishCheck(sha, "test", "success", "")
	r.contains(r.ci(), "CI:* passed")
	r.repo.StallWorkflow(sha, "action_required")
	r.contains(r.ci(), "CI:* did not pass")
	r.repo.StallWorkflow(sha, "startup_failure")
	r.contains(r.ci(), "CI:* ❌ failed")
}

func TestARedCommitStatusIsFixed(t *testing.T) {
	t.Parallel()
	r := newRig(t, setup{})
	run, pull := r.fix()
	r.repo.FinishCheck(pull.HeadSHA, "superseded", "cancelled", "")
	r.ci()
	equal(r, "Runs after a cancelled check", len(r.life(run).Runs), 1)
	r.repo.SetStatus(pull.HeadSHA, "jenkins", "failure", "3 tests failed")
	r.ci()
	equal(r, "trigger", r.newest(run).Trigger, task.ByCI)
	r.contains(r.lease(r.newest(run)).Prompt, "jenkins", "3 tests failed")
}

func TestAnAppThatHearsOfNoStatusesDoesNotSayPassed(t *testing.T) {
	t.Parallel()
	r := newRig(t, setup{repo: fakegithub.RepoOptions{Private: true}})
	r.GitHub.SetEvents("check_run", "check_suite")
	run, pull := r.fix()
	r.repo.FinishCheck(pull.HeadSHA, "test", "success", "")
	r.contains(r.ci(), "CI:* unknown", "pilotfish doctor")

	r.repo.SetAppPermission("statuses", fakegithub.None)
	r.repo.FinishCheck(pull.HeadSHA, "test", "failure", "boom")
	r.contains(r.ci(), "CI:* ❌ failed")
	equal(r, "trigger", r.newest(run).Trigger, task.ByCI)
}

func TestAWorkflowCanFailWithEveryJobGreen(t *testing.T) {
	t.Parallel()
	r := newRig(t, setup{agent: "ci_fixes: 0"})
	_, pull := r.fix()
	r.repo.FailWorkflow(r.repo.FinishCheck(pull.HeadSHA, "plan", "success", ""))
	r.contains(r.ci(), "CI:* ❌ failed")
}
