package containment

import (
	"strings"
	"testing"

	model "pilotfish/app/demo/fake/fakemodel"
	"pilotfish/app/test/e2e"
)

func TestImageWithoutTheCLIIsNamed(t *testing.T) {
	t.Parallel()
	w := e2e.Start(t, e2e.Setup{CLI: "claude", Container: containerOf(t)})
	number := w.Issue("Anything")
	w.Repo.Comment(e2e.Writer, number, "@acme-coder do it")
	w.Await("the reason for the wait", func() bool {
		comments := w.Repo.Comments(number)
		return strings.Contains(comments[len(comments)-1].Body, "`claude` is not in the container image")
	})
}

func TestRunNamesTheLimitThatEndedIt(t *testing.T) {
	t.Parallel()
	s := setup(t, "codex"+inContainer)
	s.Container += ", memory: 256m"
	s.Agent = "setup: ['head -c 400m /dev/zero | tail']"
	w := e2e.Start(t, s)
	number := w.Issue("Anything")
	w.Ask(number, "do it", model.Say("Done."))
	w.Contains(w.Status(number), "memory limit of 256m", "!Done.")
}
