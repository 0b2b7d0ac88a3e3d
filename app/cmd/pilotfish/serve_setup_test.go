package main

import (
	"bufio"
	"os"
	"strings"
	"testing"

	"pilotfish/app/test/e2e"
)

func TestServeSetsUpOnlyWhenItIsMeant(t *testing.T) {
	t.Parallel()
	w, dir := e2e.New(t, e2e.Setup{}), t.TempDir()
	for flags, words := range map[string]string{
		"--config cofnig.yaml":           "correct --config, or add --setup",
		"--config no/where.yaml --setup": "a folder that exists",
		"--listen 8080":                  "choose another address with --listen",
	} {
		out, err := pilotfish(t, dir, nil, strings.Fields("serve "+flags)...).CombinedOutput()
		e2e.Equal(w, flags+" failed", err != nil, true)
		w.Contains(string(out), words)
	}
	left, err := os.ReadDir(dir)
	w.Must(err)
	e2e.Equal(w, "files left", len(left), 0)

	for _, flags := range []string{"", "--config other.yaml --setup"} {
		cmd := pilotfish(t, t.TempDir(), nil, strings.Fields("serve --listen 127.0.0.1:0 "+flags)...)
		out, err := cmd.StdoutPipe()
		w.Must(err)
		w.Must(cmd.Start())
		t.Cleanup(func() { _ = cmd.Wait() })
		lines := bufio.NewScanner(out)
		for lines.Scan() && !strings.Contains(lines.Text(), "http://127.0.0.1:") {
			continue
		}
		_, page := w.Visit(w.Browser(), strings.TrimSpace(lines.Text()))
		w.Contains(page, "Where can GitHub reach this server?")
	}
}
