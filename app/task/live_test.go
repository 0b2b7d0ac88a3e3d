package task_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"pilotfish/app/task"
)

func TestALiveCheckIsReadOnlyFromItsOwnMarker(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	want := task.LiveCheck{RepoID: 7, Token: "T", Login: "octocat", Agent: "coder"}
	pieces := []string{want.Marker(), "<!-- pilotfish:live ", " -->", " ", "\n", "T", "octocat", "coder"}
	for range 5000 {
		var text strings.Builder
		for range random.IntN(9) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		body := text.String()
		got, claimed := task.ReadLiveCheck(7, body)
		if claimed && !strings.HasPrefix(body, got.Marker()) || (got.Key() == want.Key()) != strings.HasPrefix(body, want.Marker()) {
			t.Fatalf("%q was read as %+v", body, got)
		}
	}
}

func TestOnlyOneLineInTheLiveFileIsTheLiveChange(t *testing.T) {
	file := task.FileStat{Path: task.LiveFile, Added: 1}
	for name, c := range map[string]struct {
		subject string
		files   []task.FileStat
		want    bool
	}{
		"as scripted": {"Check", []task.FileStat{file}, true}, "several commits": {"", []task.FileStat{file}, false}, "nothing": {"Check", nil, false},
		"another file": {"Check", []task.FileStat{{Path: "Makefile", Added: 1}}, false},
		"one more":     {"Check", []task.FileStat{file, {Path: "run", Binary: true}}, false},
		"more lines":   {"Check", []task.FileStat{{Path: task.LiveFile, Added: 2}}, false},
	} {
		change := task.Change{Subject: c.subject}
		for _, f := range c.files {
			change.Stat.Add(f)
		}
		if change.IsLiveFile() != c.want {
			t.Errorf("%s: got %v", name, !c.want)
		}
	}
}
