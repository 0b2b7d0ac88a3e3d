package e2e

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"regexp"

	"pilotfish/app/demo/stage"
)

// Browser is a client with cookies of its own.
func (w *World) Browser() *http.Client {
	jar, err := cookiejar.New(nil)
	w.Must(err)
	return &http.Client{Jar: jar}
}

// Visit follows an address to its page.
func (w *World) Visit(browser *http.Client, url string) (status int, page string) {
	w.T.Helper()
	reply, err := browser.Get(url)
	w.Must(err)
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	w.Must(err)
	return reply.StatusCode, string(body)
}

// Command has a Slack user run /pilotfish, and returns what they are last told.
func (w *World) Command(user, text string) string {
	w.T.Helper()
	w.Must(w.Slack.Command(user, stage.Channel, text))
	w.Settle()
	return w.Whispered()
}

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

// SignedIn is a client that has signed in to the console.
func (w *World) SignedIn(login string) *http.Client {
	w.T.Helper()
	browser := w.Browser()
	w.GitHub.SignInAs(login)
	if status, page := w.Visit(browser, w.Server.URL()+"/auth/signin"); status != http.StatusOK {
		w.T.Fatalf("cannot sign in:\n%s", page)
	}
	return browser
}
