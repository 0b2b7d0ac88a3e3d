package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"pilotfish/app/demo/fake/fakemodel"
	"pilotfish/app/test/e2e"
	"pilotfish/app/test/testenv"
)

func TestAHeldChangeGoesOnAfterARestore(t *testing.T) {
	t.Parallel()
	testenv.Databases(t, func(t *testing.T, url string) {
		w := e2e.Start(t, e2e.Setup{Agent: "publish: hold", Database: url})
		if url != "" {
			onPath(t, w.Dir, "pg_dump", testenv.Program(t, "pg_dump"))
		}
		backUp := func(name string) (string, bool) {
			out, err := pilotfish(t, w.Dir, nil, "db", "backup", name).CombinedOutput()
			return string(out), err == nil
		}
		held := w.Issue("Held")
		w.Ask(held, "fix it", fakemodel.Shell(`printf 'a\0b' > fix.bin`))
		card := w.Card()

		const name = "it's Monday.backup"
		path := filepath.Join(w.Dir, name)
		if out, ok := backUp(name); !ok {
			t.Fatal(out)
		}
		info, err := os.Stat(path)
		w.Must(err)
		e2e.Equal(w, "mode", info.Mode(), 0o600)
		for name, why := range map[string]string{name: "never overwrites", "absent/backup": "check its folder"} {
			out, ok := backUp(name)
			w.Contains(out, why)
			e2e.Equal(w, "it succeeded", ok, false)
		}
		beside, _ := filepath.Glob(path + "?*")
		e2e.Equal(w, "files left beside it", len(beside), 0)

		w.Stop()
		data := filepath.Join(w.Dir, "data")
		w.Must(os.RemoveAll(data))
		if url == "" {
			w.Must(os.Mkdir(data, 0o700))
			w.Must(os.Rename(path, filepath.Join(data, "pilotfish.db")))
		} else {
			w.Setup.Database = testenv.Postgres(t)
			restore := exec.Command(testenv.Program(t, "pg_restore"), "--no-owner", "--single-transaction", "--dbname", w.Setup.Database, path)
			if out, err := restore.CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, out)
			}
		}
		w.Serve()
		w.Click(e2e.WriterSlack, card, "approve_push")
		e2e.Equal(w, "what was held", w.File(w.OnlyPull().HeadRef, "fix.bin"), "a\x00b")
		e2e.Equal(w, "status comments", len(w.BotComments(held, "run")), 1)
		w.Ask(held, "explain", fakemodel.Say("It is the cache."))
		w.Contains(w.Status(held), "It is the cache.")
	})
}
