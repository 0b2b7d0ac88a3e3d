package upkeep_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	model "pilotfish/app/demo/fake/fakemodel"
	"pilotfish/app/test/e2e"
	"pilotfish/runner/filelock"
	"pilotfish/runner/mirror"
)

func TestAHeldChangeOutlivesItsMirror(t *testing.T) {
	t.Parallel()
	w := e2e.Start(t, e2e.Setup{Agent: "publish: hold", More: "retention_days: {mirrors: 2}\n"})
	dir := filepath.Join(w.Dir, "data", "mirrors")
	path := filepath.Join(dir, fmt.Sprint(w.Repo.ID, ".git"))
	number, gate := w.Issue("Held"), w.Gate()
	w.Model.Script("fix", model.WriteFile("fix.txt", "fixed\n").After(gate.Hold))
	w.Repo.Comment(e2e.Writer, number, "@acme-coder fix")
	gate.Reached()
	e2e.Equal(w, "removing it under a Run", mirror.Set{Dir: dir}.Retire(w.Repo.ID, path+".away"), filelock.ErrLocked)
	gate.Open()
	w.Settle()
	card := w.Card()
	w.Stop()

	w.Must(os.Chtimes(path+".flock", time.Time{}, time.Now().AddDate(0, 0, -3)))
	w.Setup.Runner = "enabled: false"
	w.Serve()
	w.Await("the mirror's removal", func() bool {
		_, err := os.Stat(path)
		return os.IsNotExist(err)
	})
	w.Click(e2e.WriterSlack, card, "approve_push")
	e2e.Equal(w, "what was held", w.File(w.OnlyPull().HeadRef, "fix.txt"), "fixed\n")
}
