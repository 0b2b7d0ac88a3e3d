package steps_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"pilotfish/app/demo/fake/fakegithub"
	"pilotfish/app/store"
	"pilotfish/app/task"
)

func TestSeeingAPublicRepositoryTakesWriteAccessAndAPrivateOneRead(t *testing.T) {
	t.Parallel()
	r := newRig(t, setup{})
	public := r.ask(r.issue(), coder)
	r.repo = r.addRepo(fakegithub.RepoOptions{Name: "acme/closed", Private: true})
	private := r.ask(r.issue(), coder)
	for login, want := range map[string]string{writer: "acme/closed acme/shop ", reader: "acme/closed ", stranger: ""} {
		var names string
		for _, repo := range must(r.access.Repos(t.Context(), login))(r) {
			names += repo.RepoName + " "
		}
		equal(r, "what "+login+" sees", names, want)
	}
	must(r.access.Run(t.Context(), reader, private.ID))(r)
	r.is(errorOf(r.access.Run(t.Context(), reader, public.ID)), store.ErrNotFound)
	r.is(errorOf(r.access.Task(t.Context(), stranger, private.TaskID)), store.ErrNotFound)
}

func TestAccessIsRememberedForAMinuteAndAnOutageNotAtAll(t *testing.T) {
	t.Parallel()
	r := newRig(t, setup{})
	sees := func() (bool, error) { return r.access.SeesRepo(t.Context(), writer, r.where()) }
	r.failing(http.MethodGet, "/permission", http.StatusBadGateway)
	equal(r, "an outage is an error", errorOf(sees()) != nil, true)
	r.GitHub.SetFault(nil)
	equal(r, "after the outage", must(sees())(r), true)

	r.repo.Grant(writer, fakegithub.Read)
	r.advance(time.Minute)
	equal(r, "within the minute", must(sees())(r), true)
	r.advance(time.Second)
	equal(r, "after it", must(sees())(r), false)
}

func TestARunIsHiddenFromThoseWhoCouldNotHaveReadWhatItRead(t *testing.T) {
	t.Parallel()
	r := newRig(t, setup{agent: "read_repositories: [acme/vault]", repo: fakegithub.RepoOptions{Private: true}})
	must(r.GitHub.AddRepo(fakegithub.RepoOptions{Name: "acme/vault", Private: true}))(r).Grant(writer, fakegithub.Read)
	run := r.answer(r.ask(r.issue(), coder))
	must(r.access.Run(t.Context(), writer, run.ID))(r)
	must(r.access.Task(t.Context(), colleague, run.TaskID))(r)
	r.is(errorOf(r.access.Run(t.Context(), colleague, run.ID)), store.ErrNotFound)

	chat := &task.Run{ChatID: 1, Requester: task.Person{Login: "OctoCat"}}
	for login, want := range map[string]bool{writer: true, colleague: false} {
		equal(r, login+" sees the chat", must(r.access.SeesRun(t.Context(), login, chat))(r), want)
	}
}

func TestASpaceWithNoTaskIsSeenByItsWritersAndAdmins(t *testing.T) {
	t.Parallel()
	r := newRig(t, setup{more: "admins: [Boss]\n"})
	for login, want := range map[string]string{writer: "[acme]", "BOSS": "[acme]", reader: "[]", stranger: "[]"} {
		equal(r, "the Spaces of "+login, fmt.Sprint(must(r.access.Spaces(t.Context(), login, nil))(r)), want)
	}
}
