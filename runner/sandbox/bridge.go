package sandbox

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
)

// These are inside the sandbox, where nothing else can have taken them.
const (
	bridgeProgram = "/run/pilotfish/bridge"
	// bridgePorts has sockets, each named after the port that leads to it.
	bridgePorts = "/run/pilotfish/ports"
	loopback    = "127.0.0.1:"
	// outletPort is followed by the ports of Forward.
	outletPort = 19407
)

var initCalled bool

// Init must be the first call in main and in TestMain. In an ordinary process it returns at once.
// Inside the sandbox, where this binary is the first process, it runs the bridge or the keeper, and exits.
func Init() {
	initCalled = true
	var code int
	var err error
	switch os.Args[0] {
	case bridgeProgram:
		code, err = bridge(os.Args[1:], &syscall.ProcAttr{Env: os.Environ(), Files: []uintptr{0, 1, 2}})
	case keeperProgram:
		err = keep()
	default:
		return
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "pilotfish sandbox:", err)
		code = 126
	}
	// os.Exit would linger for a second under the race detector.
	syscall.Exit(code)
}

// bridge forwards loopback ports to the Outlet's sockets for as long as the command runs.
func bridge(command []string, attributes *syscall.ProcAttr) (int, error) {
	// An agent's careless "kill" must not end the whole sandbox.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM)
	sockets, err := os.ReadDir(bridgePorts)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return 0, err
	}
	for _, socket := range sockets {
		listener, err := net.Listen("tcp", loopback+socket.Name())
		if err != nil {
			return 0, err
		}
		go accept(listener, filepath.Join(bridgePorts, socket.Name()))
	}
	child, err := syscall.ForkExec(command[0], command, attributes)
	if err != nil {
		return 0, fmt.Errorf("start %s: %w", command[0], err)
	}
	// The first process inherits every orphan, and has to reap them.
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		if pid == child {
			return exitCode(status), nil
		}
		if err != nil && !errors.Is(err, syscall.EINTR) {
			return 0, err
		}
	}
}

func accept(listener net.Listener, socket string) {
	for {
		inside, err := listener.Accept()
		if err != nil {
			return
		}
		go forward(inside, socket)
	}
}

func forward(inside net.Conn, socket string) {
	defer inside.Close()
	outside, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: socket})
	if err != nil {
		return
	}
	defer outside.Close()
	go func() {
		_, _ = io.Copy(outside, inside)
		_ = outside.CloseWrite()
	}()
	_, _ = io.Copy(inside, outside)
}
