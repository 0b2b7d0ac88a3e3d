package task_test

import (
	"os/exec"
	"reflect"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"pilotfish/app/task"
)

var epoch = time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)

func TestRunRules(t *testing.T) {
	states := rapid.SampledFrom([]task.State{
		task.Queued, task.Dispatched, task.WaitingDirectory, task.Running, task.Completed, task.Failed, task.Canceled,
	})
	rapid.Check(t, func(t *rapid.T) {
		run, now := task.Run{State: task.Queued, Ready: true}, epoch
		for _, to := range rapid.SliceOfN(states, 10, 30).Draw(t, "moves") {
			now = now.Add(time.Second)
			before := run
			if err := run.Move(to, now); err != nil || to == before.State {
				if !reflect.DeepEqual(run, before) {
					t.Fatalf("no move from %s to %s, but the Run changed", before.State, to)
				}
				continue
			}
			switch {
			case before.State == task.Completed || before.State == task.Failed || before.State == task.Canceled:
				t.Fatalf("went from %s to %s", before.State, to)
			case (to == task.Running || to == task.Completed) && !before.State.Leased():
				t.Fatalf("became %s without a lease", to)
			case run.Ready || run.EndedAt.Equal(now) != to.Ended():
				t.Fatalf("%s with Ready %v and EndedAt %v", to, run.Ready, run.EndedAt)
			case to == task.Dispatched && (run.LeasedTo(before.Attempt) || !run.LeasedTo(before.Attempt+1)):
				t.Fatal("a new lease did not shut the old attempt out")
			}
		}
		before := run
		for _, reason := range []string{"first", "second"} {
			(&task.Snapshot{Runs: []*task.Run{&run}, Now: now}).Cancel(reason, func(*task.Run) bool { return true })
		}
		want := task.Canceled
		if before.State.Ended() || before.State.Leased() {
			want = before.State
		}
		if run.State != want || (run.Stop == "first") == before.State.Ended() {
			t.Fatalf("canceling a Run that is %s gave %s, for the reason %q", before.State, run.State, run.Stop)
		}
	})
}

func TestOnlyAStuckChangeIsPublishedAgain(t *testing.T) {
	for _, from := range []task.ChangeState{task.Published, task.Stuck, task.Kept, task.Superseded, task.Discarded} {
		change := task.Change{State: from}
		if err := change.Move(task.Publishing); (err == nil) != (from == task.Stuck) {
			t.Errorf("from %s: %v", from, err)
		}
	}
}

func TestItemNames(t *testing.T) {
	item := task.Item{SHA: "abcdef0123456789"}
	for sha, want := range map[string]bool{"": false, "abcdef": false, "ABCDEF0": true, item.SHA: true, item.SHA + "0": false, "bcdef01": false} {
		if item.Names(sha) != want {
			t.Errorf("Names(%q) is not %v", sha, want)
		}
	}
}

func TestProgressEditsInHalfAnHour(t *testing.T) {
	var run task.Run
	edits, end := 0, epoch.Add(30*time.Minute)
	for now := epoch; now.Before(end); now = now.Add(time.Second) {
		if at, booked := run.NextProgress(now); booked && at.Before(end) {
			edits++
		}
	}
	if edits != 9 {
		t.Errorf("%d edits", edits)
	}
}

func TestBranchName(t *testing.T) {
	for title, want := range map[string]string{
		"Fix the log-in timeout!": "pilotfish/7-fix-the-log-in-timeout",
		"ログイン":                    "pilotfish/7-work",
		"--force ../HEAD.lock":    "pilotfish/7-force-head-lock",
	} {
		if got := (&task.Task{Number: 7, Title: title}).BranchName(1); got != want {
			t.Errorf("%q gives %q, want %q", title, got, want)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		work := task.Task{ID: 1, Number: rapid.IntRange(0, 1e6).Draw(t, "number"), Title: rapid.String().Draw(t, "title")}
		n := rapid.IntRange(1, 20).Draw(t, "n")
		name := work.BranchName(n)
		if !strings.HasPrefix(name, task.BranchPrefix) || len(name) > 64 || name == work.BranchName(n+1) {
			t.Fatalf("bad name %q", name)
		}
		if err := exec.Command("git", "check-ref-format", "refs/heads/"+name).Run(); err != nil {
			t.Fatalf("git refuses %q: %v", name, err)
		}
	})
}
