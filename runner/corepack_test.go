package runner

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pilotfish/runner/workspace"
)

func TestANamedPackageManagerFallsBackOrSaysWhatIsMissing(t *testing.T) {
	const works, fails = "#!/bin/sh\necho \"${0##*/} ran $*\"\n", "#!/bin/sh\nexit 1\n"
	space := &workspace.Workspace{Worktree: t.TempDir()}
	space.Dir = filepath.Join(space.Worktree, "apps/web")
	if err := writeWithin(space.Worktree, "apps/web/package.json", []byte(`{"packageManager": "yarn@4.19.0"}`), 0o600); err != nil {
		t.Fatal(err)
	}
	bin, err := (&folder{path: t.TempDir()}).enableCorepack("bin", space)
	if _, missing := os.Stat(bin + "/pnpm"); err != nil || missing == nil {
		t.Fatalf("%v, or pnpm is there unasked", err)
	}
	for want, programs := range map[string]map[string]string{
		"corepack ran yarn add a":       {"corepack": works, "yarn": works},
		"yarn is used.\nyarn ran add a": {"corepack": fails, "yarn": works},
		"yarn ran add a":                {"yarn": works},
		"npm install --global corepack": {},
	} {
		// The host's own Corepack must stay off PATH.
		system := t.TempDir()
		programs["tr"], programs["grep"] = "#!/bin/sh\nexec /usr/bin/tr \"$@\"\n", "#!/bin/sh\nexec /usr/bin/grep \"$@\"\n"
		for name, script := range programs {
			if err := writeWithin(system, name, []byte(script), 0o700); err != nil {
				t.Fatal(err)
			}
		}
		cmd := exec.CommandContext(t.Context(), bin+"/yarn", "add", "a")
		cmd.Env = []string{"PATH=" + bin + ":" + system}
		if out, _ := cmd.CombinedOutput(); !strings.HasSuffix(string(out), want+"\n") {
			t.Errorf("got %q, want %q", out, want)
		}
	}
}
