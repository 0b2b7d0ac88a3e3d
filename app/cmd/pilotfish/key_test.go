package main

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"pilotfish/app/config/vault"
	"pilotfish/app/demo/fake/fakemodel"
	"pilotfish/app/demo/fake/fakeslack"
	"pilotfish/app/store"
	"pilotfish/app/test/e2e"
	"pilotfish/app/test/testenv"
)

func TestWhatAServerStoredOutlivesARotation(t *testing.T) {
	t.Parallel()
	testenv.Databases(t, func(t *testing.T, url string) {
		s, _ := newShell(t, e2e.Setup{Database: url, Agent: "inputs: [{name: OTP, type: secret, as: env}]"})
		const person, launch = "U0000000007", "run acme-coder --repo acme/shop --input OTP --key once --wait ponder"
		s.Slack.AddUser(fakeslack.User{ID: person, Name: "anything"})
		_, code := s.BeginLink(person, e2e.Unlinked)
		s.Command(person, code)
		browser := s.SignedIn(e2e.Writer)
		s.Model.Script("ponder", fakemodel.Say("Done."))
		s.prints(0, launch, "Run 1 completed")
		s.prints(1, "key rotate", "a server uses", "stop")

		s.Stop()
		path := filepath.Join(s.Dir, "pilotfish.key")
		s.prints(0, "key rotate", "Give every server the new "+path)
		s.Must(os.Remove(path + ".old"))
		s.Serve()
		browser.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
		_, page := s.Visit(browser, s.Server.URL()+"/tasks")
		s.Contains(page, "ponder")
		s.prints(0, launch, "Run 1 completed")

		// The store spells out the labels that other packages encrypt under.
		key, err := os.ReadFile(path)
		s.Must(err)
		box, err := vault.NewBox(string(key[:len(key)-1]))
		s.Must(err)
		labels := ""
		s.Must(s.Server.Store.Write(t.Context(), func(tx *store.Tx) error {
			return tx.Reseal(func(label string, sealed []byte) []byte {
				if _, err := box.Open(label, sealed); err != nil {
					t.Errorf("%s: %v", label, err)
				}
				labels += label + "\n"
				return sealed
			})
		}))
		s.Contains(labels, "revision", "token "+person, "fingerprint", "slack", "inputs")

		s.Stop()
		s.Must(os.Remove(path))
		s.prints(1, "serve", "pilotfish key forget")
		s.prints(0, "key forget", "Forgotten")
		s.Serve()
		s.prints(0, "tasks", "ponder")
	})
}
