package e2e

import (
	"encoding/json"
	"testing"
	"time"

	"pilotfish/app/auth/signin"
	"pilotfish/app/clients/github"
	"pilotfish/app/demo/fake/fakeslack"
)

func TestALinksTokenIsEncryptedAndGoesWithUnlink(t *testing.T) {
	t.Parallel()
	w := Start(t, Setup{})
	const person = "U0000000007"
	w.Slack.AddUser(fakeslack.User{ID: person, Name: "anything"})
	_, code := w.BeginLink(person, Unlinked)
	w.Contains(w.Command(person, code), "acts as unlinked")
	link, err := w.Read().LinkOfSlack(person)
	w.Must(err)
	plain, err := w.Server.Intake.Box.Open("token "+person, link.Sealed)
	w.Must(err)
	var token github.UserToken
	w.Must(json.Unmarshal(plain, &token))
	w.Contains(string(link.Sealed), "!"+token.Access, "!"+token.Refresh)

	w.Contains(w.Command(person, "unlink"), "are deleted")
	link, err = w.Read().LinkOfSlack(person)
	w.Must(err)
	Equal(w, "link", link, nil)
	w.Contains(w.Command(person, "inbox"), "not linked")
}

func TestAnExpiredLinkIsRefused(t *testing.T) {
	t.Parallel()
	w := Start(t, Setup{})
	w.Must(w.Server.Handlers.SignIn.Issue(t.Context(), "link", "old", signin.Errand{SlackUser: WriterSlack}, -time.Second))
	_, page := w.Visit(w.Browser(), w.Server.URL()+"/auth/link/old")
	w.Contains(page, "used already", "!/pilotfish link ")
}
