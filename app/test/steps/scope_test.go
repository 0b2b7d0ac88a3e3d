package steps_test

import (
	"strings"
	"testing"

	"pilotfish/app/task"
)

const threeFiles = "for f in a b c; do echo $f > $f.txt; done"

func TestAReviewShowsAllThatApproveCovers(t *testing.T) {
	t.Parallel()
	r := newRig(t, setup{})
	r.change(r.issue(), threeFiles)
	pull := r.pull()
	run := r.change(pull.Number, "echo more >> a.txt")
	shown := func() []string {
		return []string{r.status(run), r.pull().Body, r.card().Plain(), string(must(r.report.Overview(t.Context(), writer))(r))}
	}
	for _, text := range shown() {
		r.contains(text, "3 files changed, +4 −0", "last Run's part: 1 file changed, +1 −0")
	}
	r.contains(r.diff(run), "+b\n", "+more\n")

	sha := must(r.repo.Push(colleague, pull.HeadRef, map[string]string{"d.txt": "theirs\n"}))(r)
	r.hear("pull_request.synchronize")
	for _, text := range shown() {
		r.contains(text, "4 files changed, +5 −0", "pushed more since", "last Run's part: 1 file changed", "!3 files")
	}
	r.contains(r.pull().Body, "approve "+sha[:12])
	r.contains(r.diff(run), "+b\n", "+theirs\n")

	r.settle(writer, run, task.Approve)
	r.ok(r.repo.Merge(writer, pull.Number))
	r.contains(r.diff(run), "+b\n", "+theirs\n")
}

func TestOnAPersonsPullRequestAReviewCoversTheUndecidedPushes(t *testing.T) {
	t.Parallel()
	r := newRig(t, setup{})
	pull := r.theirPull("feature")
	r.change(pull.Number, threeFiles)
	must(r.repo.Push(colleague, "feature", map[string]string{"d.txt": "theirs\n"}))(r)
	run := r.change(pull.Number, "echo more >> a.txt")
	for _, text := range []string{r.status(run), r.card().Plain()} {
		r.contains(text, "3 files changed, +4 −0", "Agents' commits", "last Run's part: 1 file changed", "!d.txt")
	}
	r.contains(r.diff(run), "+b\n", "+more\n", "!theirs")

	r.settle(writer, run, task.Approve)
	run = r.change(pull.Number, "echo again >> b.txt")
	r.contains(r.card().Plain(), "1 file changed", "!3 files")
	r.contains(r.diff(run), "+again\n", "!+more")
}

func TestAHeldFollowUpShowsAllThatWouldBePushed(t *testing.T) {
	t.Parallel()
	r := newRig(t, setup{})
	number := r.issueBy(stranger)
	r.change(number, threeFiles)
	run := r.change(number, "echo more >> a.txt")
	for _, text := range []string{r.status(run), r.card().Plain()} {
		r.contains(text, "3 files changed, +4 −0", "last Run's part: 1 file changed")
	}
}

// diff is what the console and the API show for a Run.
func (r *rig) diff(run *task.Run) string {
	r.t.Helper()
	var text strings.Builder
	r.ok(r.publish.DiffOf(r.t.Context(), must(r.report.View(r.t.Context(), run.ID, nil))(r).Scope(), &text))
	return text.String()
}
