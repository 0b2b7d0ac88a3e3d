package doctor

import (
	"context"
	"errors"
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

// bench is a sandbox with a throw-away folder, apart from the server's own.
type bench struct {
	sandbox.Sandbox
	dir string
	// confines means that a CLI may be started in it.
	confines bool
}

func (b *bench) open(cfg *config.Config) (err error) {
	if b.dir, err = os.MkdirTemp("", "pilotfish-doctor-"); err != nil {
		return fault{err.Error(), "set TMPDIR to a folder that can be written"}
	}
	if b.dir, err = filepath.EvalSymlinks(b.dir); err != nil {
		return err
	}
	b.Sandbox, err = sandbox.New(cfg.Runner.Sandbox, sandbox.Options{
		Toolchains: cfg.Runner.Toolchains, Hidden: append(cfg.Files(), cfg.Server.DataDir),
		Container: sandbox.Container(cfg.Runner.Container), State: filepath.Join(b.dir, "containers"),
	})
	return err
}

func (b *bench) close() {
	if b.Sandbox != nil {
		b.Close()
	}
	_ = os.RemoveAll(b.dir)
}

func (e *exam) host() {
	e.git()
	var b bench
	defer b.close()
	b.confines = e.check("sandbox", "see docs/operations.md for what the host needs", func(ctx context.Context) (string, error) {
		if !e.cfg.Runner.Enabled {
			return "", skip("this server carries out no Runs")
		} else if err := b.open(e.cfg); err != nil {
			return "", err
		} else if e.cfg.Runner.Sandbox == config.SandboxNone {
			return "", skip("turned off, so agents have this user's full access")
		}
		return e.cfg.Runner.Sandbox, b.Probe(ctx)
	})
	for _, name := range []string{config.Claude, config.Codex} {
		if slices.ContainsFunc(e.cfg.Agents, func(a config.Agent) bool { return a.Runtime == name }) {
			fix := fmt.Sprintf("install the %s CLI where agents run, or set runtimes.%[1]s.path", name)
			e.check("Runtime "+name, fix, func(ctx context.Context) (string, error) { return e.runtime(ctx, name, b) })
		}
	}
}

func (e *exam) runtime(ctx context.Context, name string, b bench) (string, error) {
	var missing error = fault{"no Computer that is online has it", "start the server and a `pilotfish runner` with that CLI, or turn on runner.enabled"}
	if b.Sandbox != nil {
		program, err := b.Find(ctx, e.cfg.Runtimes[name].Path)
		if err == nil {
			return b.version(ctx, program.Path)
		}
		if missing = err; errors.Is(err, exec.ErrNotFound) {
			missing = errors.New("it is not on the server's PATH")
		}
	}
	for _, computer := range e.computers {
		if version, has := computer.Report.Runtimes[name]; has && !computer.Embedded && computer.Online() {
			return strings.TrimSpace(version + " on the Computer " + computer.Name), nil
		}
	}
	return "", missing
}

func (b bench) version(ctx context.Context, program string) (string, error) {
	if !b.confines {
		return program + ", which was not started without a sandbox", nil
	}
	home, errHome := os.MkdirTemp(b.dir, "home")
	temp, errTemp := os.MkdirTemp(b.dir, "tmp")
	if err := errors.Join(errHome, errTemp); err != nil {
		return "", err
	}
	var out, complaint strings.Builder
	code, err := b.Run(ctx, sandbox.Process{
		Program: program, Args: []string{"--version"}, Dir: home, Env: []string{"HOME=" + home}, Writable: []string{home}, Temp: temp,
		Stdout: &out, Stderr: &complaint,
	})
	if err == nil && code != 0 {
		err = fault{
			fmt.Sprintf("%s --version ends with code %d in the sandbox: %s", program, code, firstLine(complaint.String())),
			"reinstall it, or list what it needs, such as Node.js, in runner.toolchains",
		}
	}
	return firstLine(out.String()) + " at " + program, err
}
