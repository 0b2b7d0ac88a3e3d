package e2e

import (
	"regexp"
	"testing"

	"pilotfish/app/demo/fake/fakeslack"
)

var (
	linkAddress = regexp.MustCompile(`http://[^\s)|>]+/auth/link/\w+`)
	linkCode    = regexp.MustCompile(`/pilotfish (link \w+)`)
)

// BeginLink has a Slack user ask for a link and a GitHub user follow it. It returns the address, and the command shown at its end.
func (w *World) BeginLink(user, login string) (address, command string) {
	w.T.Helper()
	address = linkAddress.FindString(w.Command(user, "link"))
	w.GitHub.SignInAs(login)
	_, page := w.Visit(w.Browser(), address)
	found := linkCode.FindStringSubmatch(page)
	if found == nil {
		w.T.Fatalf("no code in:\n%s", page)
	}
	return address, found[1]
}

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
