package doctor

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pilotfish/app/config"
	"pilotfish/app/task"
	"pilotfish/runner/git"
	"pilotfish/runner/sandbox"
)

// oldestGit is the first with GIT_CONFIG_GLOBAL, which keeps the host's settings out.
var oldestGit = []int{2, 32}

func (e *exam) git() {
	fix := fmt.Sprintf("install git %d.%d or later, and put it on the server's PATH", oldestGit[0], oldestGit[1])
	e.check("git", fix, func(ctx context.Context) (string, error) {
		cmd := exec.CommandContext(ctx, "git", "version")
		cmd.Env, cmd.WaitDelay = git.Environ(), time.Second
		out, err := cmd.Output()
		if err != nil {
			return "", err
		}
		said, version := firstLine(string(out)), make([]int, 2)
		if _, err := fmt.Sscanf(said, "git version %d.%d", &version[0], &version[1]); err != nil || slices.Compare(version, oldestGit) < 0 {
			return "", fmt.Errorf("found %q", said)
		}
		return said, nil
	})
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return task.Shorten(line, 200)
}

func (e *exam) host() {
	e.git()
	var box sandbox.Sandbox
	runner := e.cfg.Runner
	works := e.check("sandbox", "see docs/operations.md for what the host needs", func(ctx context.Context) (_ string, err error) {
		if !runner.Enabled {
			return "", skip("this server carries out no Runs")
		} else if runner.Sandbox == config.SandboxNone {
			return "", skip("turned off, so agents have this user's full access")
		}
		box, err = sandbox.New(runner.Sandbox, sandbox.Options{Toolchains: runner.Toolchains, Hidden: append(e.cfg.Files(), e.cfg.Server.DataDir)})
		if err != nil {
			return "", err
		}
		return runner.Sandbox, box.Probe(ctx)
	})
	if !works {
		box = nil
	}
	for _, name := range []string{config.Claude, config.Codex} {
		if slices.ContainsFunc(e.cfg.Agents, func(a config.Agent) bool { return a.Runtime == name }) {
			fix := fmt.Sprintf("install the %s CLI on the server's PATH, or set runtimes.%[1]s.path", name)
			e.check("Runtime "+name, fix, func(ctx context.Context) (string, error) { return e.runtime(ctx, name, box) })
		}
	}
}

// runtime starts a CLI only in a sandbox that works. Otherwise box is nil.
func (e *exam) runtime(ctx context.Context, name string, box sandbox.Sandbox) (string, error) {
	program, err := exec.LookPath(e.cfg.Runtimes[name].Path)
	if !e.cfg.Runner.Enabled {
		err = fault{"no Computer that is online has it", "start the server and a `pilotfish runner` with that CLI, or turn on runner.enabled"}
	}
	if err != nil {
		for _, computer := range e.computers {
			if version, has := computer.Report.Runtimes[name]; has && !computer.Embedded && computer.Online() {
				return strings.TrimSpace(version + " on the Computer " + computer.Name), nil
			}
		}
		return "", err
	}
	if box == nil {
		return program + ", which was not started without a sandbox", nil
	}
	home, err := os.MkdirTemp("", "pilotfish-doctor-")
	if err != nil {
		return "", fault{err.Error(), "set TMPDIR to a folder that can be written"}
	}
	defer func(made string) { _ = os.RemoveAll(made) }(home)
	if home, err = filepath.EvalSymlinks(home); err != nil {
		return "", err
	}
	var out, complaint strings.Builder
	code, err := box.Run(ctx, sandbox.Process{
		Program: program, Args: []string{"--version"}, Dir: home, Env: []string{"HOME=" + home}, Writable: []string{home}, Stdout: &out, Stderr: &complaint,
	})
	if err == nil && code != 0 {
		err = fault{
			fmt.Sprintf("%s --version ends with code %d in the sandbox: %s", program, code, firstLine(complaint.String())),
			"reinstall it, or list what it needs, such as Node.js, in runner.toolchains",
		}
	}
	return firstLine(out.String()) + " at " + program, err
}
