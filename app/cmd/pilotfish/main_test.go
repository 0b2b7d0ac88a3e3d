package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"pilotfish/app/test/e2e"
)

const asProgram = "PILOTFISH_TEST_AS_PROGRAM"

func TestMain(m *testing.M) {
	e2e.Init()
	if os.Getenv(asProgram) != "" {
		main()
		return
	}
	m.Run()
}

// pilotfish prepares the program, in dir, with no variables but those given. Its PATH has the system's
// programs and those in dir/bin, and so never a CLI of the person who runs the tests.
func pilotfish(t *testing.T, dir string, env []string, args ...string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	git, err := exec.LookPath("git")
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), self, args...)
	cmd.Dir = dir
	path := filepath.Join(dir, "bin") + ":/usr/bin:/bin:" + filepath.Dir(git)
	cmd.Env = append([]string{asProgram + "=1", "PATH=" + path, "HOME=" + t.TempDir(), "GORACE=atexit_sleep_ms=0"}, env...)
	return cmd
}

// onPath puts a program first on the PATH of what pilotfish starts in dir.
func onPath(t *testing.T, dir, name, program string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Join(dir, "bin"), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(program, filepath.Join(dir, "bin", name)); err != nil {
		t.Fatal(err)
	}
}
