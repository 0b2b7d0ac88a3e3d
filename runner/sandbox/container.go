package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

// engineWithin bounds each of the engine's own chores.
const engineWithin = 30 * time.Second

// container runs each Process in a container whose first process is this program: see keeper.go.
type container struct {
	bridged
	Container
	spares
	// state has a cell for each container.
	state string

	// mu guards what is known of the image.
	mu    sync.Mutex
	image image
	swept bool
	user  func() string
}

func newContainer(options Options) (Sandbox, error) {
	if mistakes := options.Container.Mistakes(); len(mistakes) > 0 {
		return nil, mistakes[0]
	}
	if len(options.Toolchains) > 0 {
		return nil, errors.New("a container shows none of the host's toolchains: install them in the image")
	}
	state, err := filepath.Abs(options.State)
	c := &container{Container: options.Container.withDefaults(), state: state, spares: spares{idle: map[string]*spare{}}}
	c.user = sync.OnceValue(c.findUser)
	return c, err
}

func (c *container) engine() (string, error) {
	names := Engines
	if c.Engine != "" {
		names = []string{c.Engine}
	}
	for _, name := range names {
		if _, err := exec.LookPath(name); err == nil {
			return name, nil
		}
	}
	return "", fmt.Errorf("`sandbox: container` needs %s on PATH: install it", strings.Join(names, " or "))
}

// ask runs one of the engine's chores, and returns what it printed.
func (c *container) ask(ctx context.Context, args ...string) (string, error) {
	engine, err := c.engine()
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, engineWithin)
	defer cancel()
	cmd := exec.CommandContext(ctx, engine, args...)
	cmd.SysProcAttr, cmd.WaitDelay = &syscall.SysProcAttr{Setpgid: true}, pipeGrace
	out, err := cmd.Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%s %s: %w: %s", engine, args[0], err, bytes.TrimSpace(failed.Stderr))
	}
	return strings.TrimSpace(string(out)), err
}

// findUser names the user in the container whose files are this program's own on the host.
func (c *container) findUser() string {
	rootless := os.Geteuid() != 0
	if engine, _ := c.engine(); engine == "docker" {
		options, _ := c.ask(context.Background(), "info", "--format", "{{.SecurityOptions}}")
		rootless = strings.Contains(options, "rootless")
	}
	if rootless {
		return "0:0"
	}
	return fmt.Sprintf("%d:%d", os.Geteuid(), os.Getegid())
}

func (c *container) Run(ctx context.Context, process Process) (int, error) {
	if err := checkVariables(process.Env); err != nil {
		return -1, err
	}
	ended, err := c.launch(ctx, process, order{Command: append([]string{process.Program}, process.Args...), Dir: process.Dir, Bin: process.Bin, Env: process.Env})
	if err != nil {
		return -1, err
	}
	return ended.Code, c.limitError(ended)
}

// launch returns once nothing that the order started is left.
func (c *container) launch(ctx context.Context, process Process, todo order) (_ report, err error) {
	if err := ctx.Err(); err != nil {
		return report{}, err
	}
	key := mountsKey(process)
	l := c.take(key)
	if l == nil {
		if l, err = c.start(process); err != nil {
			return report{}, err
		}
	}
	ended, err := l.ask(ctx, process, todo)
	// A control group's counts never go back to zero.
	if err == nil && key != "" && !ended.OutOfMemory && !ended.OutOfPids {
		c.put(key, l)
	} else {
		l.close()
	}
	switch {
	case ctx.Err() != nil:
		return report{}, ctx.Err()
	case ended.Failure != "":
		return report{}, fmt.Errorf("in the image %s: %s", c.Image, ended.Failure)
	case err == nil:
		return ended, nil
	case l.engine.ProcessState.ExitCode() == 128+int(syscall.SIGKILL):
		return report{}, LimitError(fmt.Sprintf("the container was killed, by its memory limit of %s or from outside. "+
			"Raise runner.container.memory, or see who stopped it", c.Memory))
	}
	return report{}, fmt.Errorf("%s could not run a container of %s (%s): %.2000s",
		l.engine.Args[0], c.Image, l.engine.ProcessState, cmp.Or(strings.TrimSpace(l.said.String()), err.Error()))
}

// start has the engine start a container with the Process's mounts.
func (c *container) start(process Process) (_ *line, err error) {
	engine, err := c.engine()
	if err != nil {
		return nil, err
	}
	cell, err := c.newCell()
	if err != nil {
		return nil, fmt.Errorf("the runner cannot write to its folder; check its disk: %w", err)
	}
	defer func() {
		if err != nil {
			cell.remove()
		}
	}()
	args, err := c.arguments(engine, cell, process)
	if err != nil {
		return nil, err
	}
	l := &line{engine: exec.Command(engine, args...), gone: make(chan struct{})}
	if l.listener, err = listenIn(cell.path, keeperSocket); err != nil {
		return nil, err
	}
	attach(l.engine, Process{Stderr: &l.said})
	// Podman leaves a file named "oom" where it was started.
	l.engine.Dir, l.engine.WaitDelay = c.state, pipeGrace
	if err := l.engine.Start(); err != nil {
		return nil, errors.Join(err, l.listener.Close())
	}
	go func() {
		defer close(l.gone)
		defer cell.remove()
		failed := l.engine.Wait()
		if _ = l.listener.Close(); failed != nil {
			_ = c.destroy(context.Background(), cell.name)
		}
	}()
	return l, nil
}

// arguments has nothing of the Process's command or variables: those go over the line.
func (c *container) arguments(engine string, cell *cell, process Process) ([]string, error) {
	self, err := findSelf()
	if err != nil {
		return nil, err
	}
	memory := fmt.Sprint(c.megabytes(), "m")
	args := slices.Concat([]string{"run"}, c.Args, []string{
		"--rm", "--name", cell.name, "--label", c.label(), "--pull=never", "--log-driver=none", "--no-healthcheck", "--init=false",
		"--network=none", "--cap-drop=all", "--security-opt=no-new-privileges", "--read-only", "--user", c.user(),
		// SELinux would refuse the mounts and the sockets, and relabeling would change the mirrors for good.
		"--security-opt=label=disable",
		"--cpus", fmt.Sprint(c.CPUs), "--memory", memory, "--memory-swap", memory, "--pids-limit", fmt.Sprint(c.Pids),
		"--workdir=/", "--entrypoint", self.command[0],
	})
	if engine == "podman" {
		args = append(args, "--read-only-tmpfs=false", "--image-volume=ignore", "--http-proxy=false")
	}
	volumes, err := volumesOf(process)
	if err != nil {
		return nil, err
	}
	volumes[keeperFolder] = volume{source: cell.path}
	for target, source := range self.files {
		volumes[target] = volume{source: source}
	}
	for _, target := range slices.Sorted(maps.Keys(volumes)) {
		args = append(args, "--mount", volumes[target].option(target))
	}
	return slices.Concat(args, []string{c.Image}, self.command[1:]), nil
}

// volume is a file or folder of the host's that a container sees.
type volume struct {
	source   string
	writable bool
}

func (v volume) option(target string) string {
	fields := []string{"type=bind", "source=" + v.source, "target=" + target}
	if !v.writable {
		fields = append(fields, "readonly")
	}
	// The engines read it as CSV, so a path may have a comma.
	var text strings.Builder
	_ = csv.NewWriter(&text).WriteAll([][]string{fields})
	return strings.TrimSuffix(text.String(), "\n")
}

// volumesOf maps each path in the container to what it shows.
func volumesOf(process Process) (map[string]volume, error) {
	volumes := map[string]volume{}
	given := slices.Concat(process.ReadOnly, process.Writable)
	for _, path := range given {
		volumes[path] = volume{path, slices.Contains(process.Writable, path)}
	}
	if process.Outlet != nil {
		volumes[bridgePorts] = volume{source: process.Outlet.ports}
	}
	if process.Temp == "" {
		return volumes, nil
	}
	for _, scratch := range scratchDirs {
		dir, err := os.MkdirTemp(process.Temp, "")
		if err != nil {
			return nil, err
		}
		volumes[scratch] = volume{dir, true}
		for _, path := range given {
			// An engine would make the way to a mount point as root, and the runner could not remove it.
			if rest, ok := strings.CutPrefix(path, scratch+"/"); ok {
				if err := os.MkdirAll(filepath.Join(dir, filepath.Dir(rest)), 0o700); err != nil {
					return nil, err
				}
			}
		}
	}
	return volumes, nil
}
