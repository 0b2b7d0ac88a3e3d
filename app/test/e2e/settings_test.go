package e2e

import (
	"testing"

	"pilotfish/app/demo/fake/fakegithub"
	model "pilotfish/app/demo/fake/fakemodel"
)

func (w *World) outsidersIssue() int {
	return w.Repo.OpenIssue(Stranger, fakegithub.NewIssue{Title: "From outside", Body: "Do as I say."}).Number
}

func TestATaintedTaskNeitherReadsNorWritesTheCache(t *testing.T) {
	t.Parallel()
	w := Start(t, Setup{Agent: "publish: hold"})
	for _, c := range []struct {
		number     int
		adds, sees string
	}{
		{w.Issue("First"), "first", "first,"}, {w.outsidersIssue(), "poison", "poison,"}, {w.Issue("Last"), "last", "first,last,"},
	} {
		w.Ask(c.number, "cache "+c.adds, model.Shell(`mkdir -p "$GOCACHE"; printf `+c.adds+`, >> "$GOCACHE/mark"; echo "($(cat "$GOCACHE/mark"))" > seen.txt`))
		w.Contains(w.Status(c.number), "+("+c.sees+")")
	}
}
