package sandbox

import (
	"fmt"
	"net"
	"os"
	"strconv"
)

// bridged is a Sandbox whose only way out is the bridge.
type bridged struct{}

func (bridged) Listen(dir string) (*Outlet, error) {
	ports, err := os.MkdirTemp(dir, "ports")
	if err != nil {
		return nil, err
	}
	listener, address, err := listenFor(ports, outletPort)
	if err != nil {
		return nil, err
	}
	return &Outlet{Listener: listener, URL: "http://" + address, ports: ports}, nil
}

// listenFor opens the socket that the bridge connects a port to, and returns the address inside.
func listenFor(ports string, port int) (net.Listener, string, error) {
	listener, err := listenIn(ports, strconv.Itoa(port))
	if err != nil {
		return nil, "", err
	}
	return listener, fmt.Sprint(loopback, port), nil
}

func listenIn(dir, name string) (*net.UnixListener, error) {
	// A socket's address has room for 108 bytes. Naming the folder by a descriptor fits however deep it is.
	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: fmt.Sprintf("/proc/self/fd/%d/%s", folder.Fd(), name)})
	if err != nil {
		return nil, err
	}
	listener.SetUnlinkOnClose(false)
	return listener, nil
}
