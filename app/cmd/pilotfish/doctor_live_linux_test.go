package main

import (
	"bytes"
	"fmt"
	"os"
	"testing"

	"golang.org/x/sys/unix"

	"pilotfish/app/test/e2e"
	"pilotfish/app/test/testenv"
)

// terminal is one on which text has been typed.
func terminal(w *e2e.World, text string) *os.File {
	keyboard, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	w.Must(err)
	w.Must(unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0))
	n, err := unix.IoctlGetInt(int(keyboard.Fd()), unix.TIOCGPTN)
	w.Must(err)
	tty, err := os.OpenFile(fmt.Sprint("/dev/pts/", n), os.O_RDWR|unix.O_NOCTTY, 0)
	w.Must(err)
	w.T.Cleanup(func() { _, _ = tty.Close(), keyboard.Close() })
	_, err = keyboard.WriteString(text)
	w.Must(err)
	return tty
}

func TestLiveDoctorAsksCleansUpAfterCtrlCAndPassesOnARemoteComputer(t *testing.T) {
	t.Parallel()
	testenv.Sandbox(t)
	f := newFleet(t, e2e.Setup{})
	doctor := func(typed string, meanwhile func(*os.Process), code int, more ...string) string {
		t.Helper()
		var out bytes.Buffer
		cmd := pilotfish(t, f.Dir, nil, append([]string{"doctor", "--live", "acme/shop", "--as", e2e.Writer}, more...)...)
		if cmd.Stdout, cmd.Stderr = &out, &out; typed != "" {
			cmd.Stdin = terminal(f.World, typed)
		}
		f.Must(cmd.Start())
		if meanwhile != nil {
			meanwhile(cmd.Process)
		}
		_ = cmd.Wait()
		t.Log(out.String())
		e2e.Equal(f.World, "exit code", cmd.ProcessState.ExitCode(), code)
		return out.String()
	}
	f.Contains(doctor("", nil, 1), "this creates:", "add --yes")
	f.Contains(doctor("\n", nil, 1), "Go on? [y/N]", "nothing was created")
	e2e.Equal(f.World, "issues", len(f.Repo.Issues()), 0)

	f.Contains(doctor("y\n", func(p *os.Process) {
		f.Await("the issue", func() bool { return len(f.Repo.Issues()) == 1 })
		f.AwaitStatus(1, "is queued")
		f.Must(p.Signal(os.Interrupt))
	}, 1), "Interrupted", "Task 1 is closed")
	e2e.Equal(f.World, "the issue is open", f.Repo.Issue(1).Open, false)

	f.start("far", nil, append(f.add("far"), "--sandbox", "bubblewrap")...)
	f.Contains(doctor("", nil, 0, "--yes"), "leased to the Computer far", "sandbox: bubblewrap", "ok    Slack card", "!FAIL")
	e2e.Equal(f.World, "branches", len(f.Repo.Branches()), 1)
}
