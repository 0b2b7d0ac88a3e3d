package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
)

type bubblewrap struct {
	bridged
	Options
}

const optOut = "To run agents with no sandbox, and so with all the access that Pilotfish has, set `sandbox: none`"

func (b bubblewrap) Probe(ctx context.Context) error {
	if runtime.GOOS != "linux" {
		return errors.New("the sandbox needs Linux: run Pilotfish in a Linux container, as docs/containers.md shows. " + optOut)
	}
	if _, err := exec.LookPath("bwrap"); err != nil {
		return errors.New("the sandbox needs bwrap, which is not on PATH: install the bubblewrap package. " + optOut)
	}
	var stderr strings.Builder
	code, err := b.Run(ctx, Process{Program: "/bin/sh", Args: []string{"-c", ":"}, Dir: "/", Stderr: &stderr})
	if err != nil {
		return fmt.Errorf("the sandbox cannot start: %w", err)
	}
	if code != 0 {
		if err := restriction(strings.TrimSpace(stderr.String())); err != nil {
			return err
		}
		return fmt.Errorf("the sandbox cannot start (%s). It needs unprivileged user namespaces: "+
			"set the sysctl user.max_user_namespaces above 0; "+
			"in Podman, add `--security-opt 'unmask=/proc/*'`; "+
			"docs/containers.md has the whole command, also for Docker, SELinux and AppArmor. %s",
			strings.TrimSpace(stderr.String()), optOut)
	}
	return nil
}

func (b bubblewrap) Run(ctx context.Context, process Process) (int, error) {
	if err := ctx.Err(); err != nil {
		return -1, err
	}
	options, command, err := b.plan(process)
	if err != nil {
		return -1, err
	}
	// --die-with-parent follows the thread that started bwrap, so that thread must stay.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	cmd := exec.Command("bwrap", append([]string{"--args", "3", "--info-fd", "4", "--"}, command...)...)
	attach(cmd, process)
	cmd.Env = []string{}
	first, err := start(cmd, options)
	if err != nil {
		return -1, err
	}
	defer first.Release() //nolint:errcheck // only frees a descriptor
	// bwrap outlives the namespace's first process, which outlives all the others.
	// Killing that one, and not bwrap, means that none is left when Wait returns.
	defer context.AfterFunc(ctx, func() { _ = first.Signal(syscall.SIGKILL) })()
	return wait(ctx, cmd)
}

// plan returns bwrap's options and the command that it starts.
func (b bubblewrap) plan(process Process) (options, command []string, err error) {
	if err := checkVariables(process.Env); err != nil {
		return nil, nil, err
	}
	install, err := b.findInstall(process.Program)
	if err != nil {
		return nil, nil, err
	}
	mounts, err := b.mounts(process, install)
	if err != nil {
		return nil, nil, err
	}
	options = append([]string{
		"--unshare-all", "--cap-drop", "ALL", "--die-with-parent", "--new-session", "--as-pid-1",
	}, mounts...)
	command = append([]string{install.program}, process.Args...)
	if process.Outlet != nil {
		if !initCalled {
			return nil, nil, errNoInit
		}
		self, err := os.Executable()
		if err != nil {
			return nil, nil, err
		}
		options = append(options, "--ro-bind", self, bridgeProgram, "--ro-bind", process.Outlet.ports, bridgePorts)
		command = append([]string{bridgeProgram}, command...)
	}
	options = append(options, "--remount-ro", "/", "--chdir", process.Dir)
	for _, pair := range append([]string{"PATH=" + withBin(process.Bin, b.searchPath(install)), "TMPDIR=/tmp"}, process.Env...) {
		name, value, _ := strings.Cut(pair, "=")
		options = append(options, "--setenv", name, value)
	}
	return options, command, nil
}

// start starts bwrap and returns the first process in its namespace. The options go through
// a pipe, which keeps the variables out of the process list and of bwrap's own environment.
func start(cmd *exec.Cmd, options []string) (*os.Process, error) {
	optionsOut, optionsIn, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer optionsIn.Close()
	infoOut, infoIn, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, optionsOut.Close())
	}
	defer infoOut.Close()
	cmd.ExtraFiles = []*os.File{optionsOut, infoIn}
	err = cmd.Start()
	_, _ = optionsOut.Close(), infoIn.Close()
	if err != nil {
		return nil, err
	}
	// If bwrap gives up early, its exit code and standard error say why.
	_, _ = io.WriteString(optionsIn, strings.Join(options, "\x00")+"\x00")
	_ = optionsIn.Close()
	info := struct {
		PID int `json:"child-pid"`
	}{PID: cmd.Process.Pid}
	// Reading to the end spares bwrap a broken pipe.
	report, _ := io.ReadAll(infoOut)
	_ = json.Unmarshal(report, &info)
	return os.FindProcess(info.PID)
}
