package sandbox

import (
	"context"
	"encoding/gob"
	"errors"
	"io"
	"net"
	"os"
	"strings"
	"sync"
	"syscall"
)

// order is what the keeper is to do: run a Command, or Find programs.
type order struct {
	Command, Env []string
	Dir          string
	Find         []string
}

// report is the keeper's answer. Failure says why the Command did not start.
type report struct {
	Failure                string
	Code                   int
	OutOfMemory, OutOfPids bool
	Paths                  map[string]string
	// Limited means that the container has a control group with limits.
	Limited bool
}

// line is the runner's connection to a keeper. The order and the Process's streams go over it, so the
// engine sees neither. When it closes, as it does when the runner dies, the container ends.
type line struct {
	hangUp context.CancelFunc
	work   sync.WaitGroup
	ended  report
	heard  bool
}

func openLine(ctx context.Context, folder string, process Process, todo order) (*line, error) {
	listener, err := listenIn(folder, keeperSocket)
	if err != nil {
		return nil, err
	}
	l := &line{}
	ctx, l.hangUp = context.WithCancel(ctx)
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	l.work.Go(func() {
		conn, err := listener.AcceptUnix()
		// The keeper connects before anything else runs, and nothing may connect after it.
		_ = listener.Close()
		if err != nil {
			return
		}
		defer conn.Close()
		defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
		l.heard = l.sendStreams(conn, process) == nil && gob.NewEncoder(conn).Encode(todo) == nil && gob.NewDecoder(conn).Decode(&l.ended) == nil
	})
	return l, nil
}

// close waits for the last of the output, which ends with the container's last process.
func (l *line) close() (ended report, heard bool) {
	l.hangUp()
	l.work.Wait()
	return l.ended, l.heard
}

func (l *line) sendStreams(conn *net.UnixConn, process Process) error {
	stdin, errIn := l.feed(process.Stdin)
	defer stdin.Close()
	stdout, errOut := l.drain(process.Stdout)
	defer stdout.Close()
	stderr, errErr := stdout, errOut
	// One writer gets one pipe, which keeps the order of its lines.
	if process.Stderr != process.Stdout {
		stderr, errErr = l.drain(process.Stderr)
		defer stderr.Close()
	}
	if err := errors.Join(errIn, errOut, errErr); err != nil {
		return err
	}
	_, _, err := conn.WriteMsgUnix([]byte{0}, syscall.UnixRights(int(stdin.Fd()), int(stdout.Fd()), int(stderr.Fd())), nil)
	return err
}

func (l *line) feed(from io.Reader) (*os.File, error) {
	if from == nil {
		from = strings.NewReader("")
	}
	theirs, ours, err := os.Pipe()
	if err == nil {
		l.work.Go(func() {
			defer ours.Close()
			_, _ = io.Copy(ours, from)
		})
	}
	return theirs, err
}

func (l *line) drain(to io.Writer) (*os.File, error) {
	if to == nil {
		to = io.Discard
	}
	ours, theirs, err := os.Pipe()
	if err == nil {
		l.work.Go(func() {
			defer ours.Close()
			_, _ = io.Copy(to, ours)
		})
	}
	return theirs, err
}
