package faults

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// process is one life of the server.
type process struct {
	url     *url.URL
	cmd     *exec.Cmd
	orders  io.Writer
	answers *bufio.Reader
	// family ends when the server and all that it started have, since each inherits the other end.
	family *os.File
}

func startServer(configPath string, log io.Writer) (*process, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	git, err := exec.LookPath("git")
	if err != nil {
		return nil, err
	}
	family, inherited, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer inherited.Close()
	p := &process{cmd: exec.Command(self), family: family}
	p.cmd.Dir, p.cmd.ExtraFiles = filepath.Dir(configPath), []*os.File{inherited}
	// Behind a pipe, the log is not on the server's disk.
	p.cmd.Stderr = struct{ io.Writer }{log}
	p.cmd.Env = []string{configVariable + "=" + configPath, "PATH=/usr/bin:/bin:" + filepath.Dir(git), "HOME=" + p.cmd.Dir, "GORACE=halt_on_error=1"}
	if p.orders, err = p.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	out, err := p.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	p.answers = bufio.NewReader(out)
	line, err := p.answers.ReadString('\n')
	if err != nil {
		return nil, fmt.Errorf("the server did not start: %w", errors.Join(err, p.cmd.Wait()))
	}
	p.url, err = url.Parse(strings.TrimSpace(line))
	return p, err
}

// kill sends SIGKILL, and returns once the server is dead. It is an error if it had ended by itself.
func (p *process) kill() error {
	_ = p.cmd.Process.Kill()
	if err := p.cmd.Wait(); p.cmd.ProcessState.Exited() {
		return fmt.Errorf("the server had ended by itself: %w", err)
	}
	return nil
}

func (p *process) awaitOrphans() {
	_, _ = io.Copy(io.Discard, p.family)
	_ = p.family.Close()
}

func (p *process) order(what string) error {
	if _, err := fmt.Fprintln(p.orders, what); err != nil {
		return err
	}
	_, err := p.answers.ReadString('\n')
	return err
}
