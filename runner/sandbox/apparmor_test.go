package sandbox_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"pilotfish/app/test/testenv"
	"pilotfish/runner/sandbox"
)

func TestAppArmorsRestrictionIsNamedWithItsOneCommand(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("bubblewrap is for Linux")
	}
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	defer func(was string) { sandbox.RestrictionFile = was }(sandbox.RestrictionFile)
	sandbox.RestrictionFile = dir + "/sysctl"
	box, _ := sandbox.New("", sandbox.Options{})
	for _, c := range []struct {
		sysctl, said string
		restricted   bool
	}{
		{"1", "setting up uid map: Permission denied", true},
		{"1", "loopback: Failed RTM_NEWADDR: Operation not permitted", true},
		{"0", "setting up uid map: Permission denied", false},
		{"1", "Cannot mount proc on /newroot/proc: Operation not permitted", false},
	} {
		write(t, sandbox.RestrictionFile, c.sysctl+"\n")
		write(t, dir+"/bwrap", "#!/bin/sh\necho 'bwrap: "+c.said+"' >&2; exit 1\n")
		err := box.Probe(t.Context())
		text := fmt.Sprint(err)
		if errors.As(err, new(sandbox.RestrictedError)) != c.restricted || !strings.Contains(text, c.said) || strings.Contains(text, "apparmor_restrict") ||
			c.restricted && (!strings.Contains(text, "`sudo "+sandbox.Self()+" apparmor install`") || strings.Contains(text, "sandbox: none")) {
			t.Errorf("%+v: %v", c, err)
		}
	}
}

func TestTheProfilePassesAppArmorsParser(t *testing.T) {
	parser := filepath.Join(testenv.Root(), ".ci/tools/bin/apparmor/parser")
	if _, err := os.Stat(parser); err != nil {
		testenv.Missing(t, "needs AppArmor 4's parser: run .ci/apparmor")
	}
	compile := func(profile string) (string, error) {
		cmd := exec.Command(parser, "--skip-kernel-load", "--skip-cache", "--Werror", "--stdout")
		cmd.Stdin = strings.NewReader(profile)
		out, err := cmd.CombinedOutput()
		return string(out), err
	}
	packaged, err := os.ReadFile("pilotfish.apparmor")
	if err != nil {
		t.Fatal(err)
	}
	seen := map[string]bool{}
	for i, program := range []string{"/usr/bin/pilotfish", "/home/zoë/go/bin/pilotfish", "/opt/our tools/pilotfish-1.2+x"} {
		profile, err := sandbox.Profile(program)
		if err != nil || (profile == string(packaged)) != (i == 0) {
			t.Fatalf("%s: %v\n%s", program, err, profile)
		}
		policy, err := compile(profile)
		if err != nil || seen[policy] {
			t.Errorf("%s: %v: %.500q", program, err, policy)
		}
		seen[policy] = true
	}
	if _, err := compile(strings.Replace(string(packaged), "userns,", "usernz,", 1)); err == nil {
		t.Error("the parser accepts anything")
	}
	for _, program := range []string{"/home/*/pilotfish", `/a" /** "`, "/a\n/b", "/{a,b}", "/@{HOME}", "pilotfish"} {
		if _, err := sandbox.Profile(program); err == nil {
			t.Errorf("%q went into a profile", program)
		}
	}
}

func TestAProfileIsWrittenAndLoadedOnlyIfItParses(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	write(t, dir+"/apparmor_parser", "#!/bin/sh\necho \"$*\" >>"+dir+"/calls\nread -r line\n[ \"$line\" = good ] || { echo syntax error; exit 1; }\n")
	path := dir + "/pilotfish"
	if err := sandbox.InstallProfile(t.Context(), "good\n", path); err != nil {
		t.Fatal(err)
	}
	if err := sandbox.InstallProfile(t.Context(), "bad\n", path); !strings.Contains(fmt.Sprint(err), "syntax error") {
		t.Error(err)
	}
	const check = "--skip-kernel-load --skip-cache\n"
	kept, _ := os.ReadFile(path)
	if calls, _ := os.ReadFile(dir + "/calls"); string(kept) != "good\n" || string(calls) != check+"--replace --skip-cache "+path+"\n"+check {
		t.Errorf("%q after\n%s", kept, calls)
	}
}
