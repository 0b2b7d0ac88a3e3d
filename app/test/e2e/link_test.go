package e2e

import (
	"testing"

	"pilotfish/app/demo/fake/fakeslack"
)

func TestUnlinkDeletesTheLink(t *testing.T) {
	t.Parallel()
	w := Start(t, Setup{})
	const person = "U0000000007"
	w.Slack.AddUser(fakeslack.User{ID: person, Name: "anything"})
	_, code := w.BeginLink(person, Unlinked)
	w.Contains(w.Command(person, code), "acts as unlinked")
	w.Contains(w.Command(person, "unlink"), "are deleted")
	link, err := w.Read().LinkOfSlack(person)
	w.Must(err)
	Equal(w, "link", link, nil)
	w.Contains(w.Command(person, "inbox"), "not linked")
}
