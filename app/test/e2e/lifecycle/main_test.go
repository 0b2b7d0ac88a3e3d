// Package lifecycle follows Tasks through the turns at which work could be stranded or sent astray.
package lifecycle

import (
	"slices"
	"strings"
	"testing"

	"pilotfish/app/demo/fake/fakegithub"
	model "pilotfish/app/demo/fake/fakemodel"
	"pilotfish/app/demo/fake/fakeslack"
	"pilotfish/app/test/e2e"
)

func TestMain(m *testing.M) {
	e2e.Init()
	m.Run()
}

type world struct{ *e2e.World }

func start(t *testing.T, setup e2e.Setup) world {
	t.Helper()
	t.Parallel()
	return world{e2e.Start(t, setup)}
}

func equal[T comparable](w world, what string, got, want T) {
	w.T.Helper()
	e2e.Equal(w.World, what, got, want)
}

func askPerson(question string) model.Step {
	return model.MCP("pilotfish", "ask_person", `{"body": "`+question+`"}`)
}

// cards lists the Slack messages that still offer an action, and show or link to every part.
func (w world) cards(action string, parts ...string) []fakeslack.Message {
	return slices.DeleteFunc(w.Slack.Messages(), func(m fakeslack.Message) bool {
		offers := slices.ContainsFunc(m.Buttons(), func(b fakeslack.Button) bool { return b.ActionID == action })
		return !offers || slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(m.Plain()+string(m.Blocks), part) })
	})
}

// onlyCard ends the test unless there is exactly one of those.
func (w world) onlyCard(action string, parts ...string) fakeslack.Message {
	w.T.Helper()
	cards := w.cards(action, parts...)
	if len(cards) != 1 {
		w.T.Fatalf("%d Slack messages with %q offer %s, want 1", len(cards), parts, action)
	}
	return cards[0]
}

// review is the one open request to review a pull request's head.
func (w world) review(number int) fakeslack.Message {
	w.T.Helper()
	pull := w.Repo.Pull(number)
	return w.onlyCard("approve", pull.URL, pull.HeadSHA)
}

// approve has Writer accept a draft from its review request.
func (w world) approve(number int) {
	w.T.Helper()
	equal(w, "draft before Approve", w.Repo.Pull(number).Draft, true)
	w.Click(e2e.WriterSlack, w.review(number), "approve")
	equal(w, "draft after Approve", w.Repo.Pull(number).Draft, false)
}

// answer has Writer press a button that opens a form, and send it.
func (w world) answer(card fakeslack.Message, action, text string) {
	w.T.Helper()
	w.Click(e2e.WriterSlack, card, action)
	w.Submit(e2e.WriterSlack, map[string]string{"text": text})
}

// theirPull is a person's pull request, which takes no Run to make.
func (w world) theirPull() fakegithub.Pull {
	w.T.Helper()
	_, err := w.Repo.Push(e2e.Colleague, "feature", map[string]string{"feature.txt": "one\ntwo\n"})
	w.Must(err)
	pull, err := w.Repo.OpenPull(e2e.Colleague, fakegithub.NewPull{Title: "Feature", Head: "feature"})
	w.Must(err)
	return pull
}
