package steps_test

import (
	"errors"
	"slices"
	"strings"

	"pilotfish/app/demo/fake/fakegithub"
	"pilotfish/app/demo/fake/fakeslack"
	"pilotfish/app/flow/report"
	"pilotfish/app/task"
	"pilotfish/app/test/testenv"
)

// life is all that is stored of a Run's Task.
func (r *rig) life(run *task.Run) *task.Snapshot {
	r.t.Helper()
	return must(r.tasks.Read(r.t.Context(), run.TaskID))(r)
}

// fresh reads a Run again.
func (r *rig) fresh(run *task.Run) *task.Run {
	r.t.Helper()
	return must(r.read().Run(run.ID))(r)
}

// newest is the newest Run of a Run's Task.
func (r *rig) newest(run *task.Run) *task.Run {
	r.t.Helper()
	return r.fresh(last(r.life(run).Runs))
}

// item is the newest open Item of a Run's Task.
func (r *rig) item(run *task.Run) *task.Item {
	r.t.Helper()
	open := slices.DeleteFunc(r.life(run).Items, func(i *task.Item) bool { return !i.Open() })
	if len(open) == 0 {
		r.t.Fatal("no Item is open")
	}
	return last(open)
}

// pull is the newest pull request.
func (r *rig) pull() fakegithub.Pull {
	r.t.Helper()
	if len(r.repo.Pulls()) == 0 {
		r.t.Fatal("there is no pull request")
	}
	return last(r.repo.Pulls())
}

// theirPull has colleague open a pull request from a new branch.
func (r *rig) theirPull(branch string) fakegithub.Pull {
	r.t.Helper()
	must(r.repo.Push(colleague, branch, map[string]string{"feature.txt": "mine"}))(r)
	return must(r.repo.OpenPull(colleague, fakegithub.NewPull{Title: "Theirs", Body: "My words.", Head: branch}))(r)
}

// comments lists the App's comments in a thread whose marker is of a kind, such as "run". Empty means all.
func (r *rig) comments(number int, kind string) []fakegithub.Comment {
	return slices.DeleteFunc(r.repo.Comments(number), func(c fakegithub.Comment) bool { return !strings.HasPrefix(c.Body, "<!-- pilotfish:"+kind) })
}

// status does the jobs that are due, and gives the newest status comment in a Run's thread.
func (r *rig) status(run *task.Run) string {
	r.t.Helper()
	r.work()
	return last(r.comments(run.Thread, "run")).Body
}

// card is the newest Slack message.
func (r *rig) card() fakeslack.Message { return last(r.Slack.Messages()) }

// file is a file's content at a ref, or "".
func (r *rig) file(ref, path string) string {
	content, _ := r.repo.File(ref, path)
	return content
}

// check is how the approval check of a commit has ended.
func (r *rig) check(sha string) string {
	checks := slices.DeleteFunc(r.repo.Checks(sha), func(c fakegithub.Check) bool { return c.Name != report.CheckName })
	if len(checks) == 0 {
		return "absent"
	}
	return last(checks).Conclusion
}

// failing has GitHub answer the matching requests with a status.
func (r *rig) failing(method, suffix string, status int) {
	r.GitHub.SetFault(func(req fakegithub.Request) *fakegithub.Fault {
		if req.Method == method && strings.HasSuffix(req.Path, suffix) {
			return &fakegithub.Fault{Status: status}
		}
		return nil
	})
}

func (r *rig) ok(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

// must is ok for a call that also gives a value.
func must[T any](value T, err error) func(*rig) T {
	return func(r *rig) T {
		r.t.Helper()
		r.ok(err)
		return value
	}
}

// errorOf drops a call's value.
func errorOf[T any](_ T, err error) error { return err }

// last gives the zero value for an empty list.
func last[T any](all []T) (item T) {
	if len(all) > 0 {
		item = all[len(all)-1]
	}
	return item
}

func equal[T comparable](r *rig, what string, got, want T) {
	r.t.Helper()
	if got != want {
		r.t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func (r *rig) is(err, want error) {
	r.t.Helper()
	if !errors.Is(err, want) {
		r.t.Errorf("got the error %v, want %v", err, want)
	}
}

// refused wants a refusal that a person may be shown, with those parts.
func (r *rig) refused(err error, parts ...string) {
	r.t.Helper()
	if refusal, ok := errors.AsType[task.Refusal](err); ok {
		r.contains(string(refusal), parts...)
	} else {
		r.t.Errorf("got %v, want a refusal with %q", err, parts)
	}
}

// contains wants every part in a text. A part that starts with ! must be absent.
func (r *rig) contains(text string, parts ...string) {
	r.t.Helper()
	testenv.Contains(r.t, text, parts...)
}
