package faults

import (
	"bytes"
	"errors"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"pilotfish/app/demo/fake/fakegithub"
	"pilotfish/app/test/testenv"
)

// line carries the server's connections to PostgreSQL.
type line struct {
	// stalled is locked while bytes go nowhere, as when a host vanishes.
	stalled sync.RWMutex
	broken  atomic.Bool
	conns   sync.Map
}

// newLine returns the database's URL by way of the line.
func newLine(t *testing.T, database string) (*line, string) {
	address, err := url.Parse(database)
	if err != nil || address.Port() == "" {
		t.Skip("this needs PostgreSQL on a TCP port")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	l, target := new(line), address.Host
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			far, err := net.Dial("tcp", target)
			if err != nil {
				_ = near.Close()
				continue
			}
			go l.carry(near, far)
			go l.carry(far, near)
		}
	}()
	address.Host = listener.Addr().String()
	return l, address.String()
}

func (l *line) carry(from, to net.Conn) {
	l.conns.Store(from, nil)
	defer l.conns.Delete(from)
	defer to.Close()
	for buffer := make([]byte, 32<<10); ; {
		n, err := from.Read(buffer)
		l.stalled.RLock()
		passes := err == nil && !l.broken.Load()
		l.stalled.RUnlock()
		if !passes {
			return
		}
		if _, err := to.Write(buffer[:n]); err != nil {
			return
		}
	}
}

func (l *line) cut() {
	l.broken.Store(true)
	for conn := range l.conns.Range {
		_ = conn.(net.Conn).Close()
	}
}

func TestPostgresDropsItsConnections(t *testing.T) {
	t.Parallel()
	l, database := newLine(t, testenv.Postgres(t))
	outage(t, database, func(*world) { l.cut() }, func(*world) { l.broken.Store(false) })
}

func TestPostgresFallsSilent(t *testing.T) {
	t.Parallel()
	l, database := newLine(t, testenv.Postgres(t))
	outage(t, database, func(*world) { l.stalled.Lock() }, func(*world) { l.stalled.Unlock() })
}

// With a file size limit of zero, every write to a file fails, as on a full disk.
func TestTheDiskIsFull(t *testing.T) {
	t.Parallel()
	outage(t, "", func(w *world) { w.Must(w.process.order(fillDisk)) }, func(w *world) {
		w.Await("the runner to find the disk full", func() bool {
			log, _ := os.ReadFile(w.log.Name())
			return bytes.Contains(log, []byte("waiting for room"))
		})
		w.Must(w.process.order(freeDisk))
	})
}

// outage has two Runs at work when it begins. One's agent ends during it, and a third request is made during it.
func outage(t *testing.T, database string, begin, end func(*world)) {
	var plans []plan
	for i, request := range []string{"edit-code wait-for-during.", "explain wait-for-after.", "edit-code"} {
		p := plan{plot: approved, seed: uint64(i), calm: true}
		if i == 1 {
			p.plot = answered
		}
		p.request = request
		plans = append(plans, p)
	}
	w := newWorld(t, database, plans, newTally())
	for name, gate := range map[string]string{"seed-0": "during", "seed-1": "after"} {
		w.Must(w.stories[name].ask())
		w.Await("the agent to start", func() bool {
			_, err := os.Stat(filepath.Join(w.Dir, gate+".reached"))
			return err == nil
		})
	}
	open := func(gate string) { w.Must(os.WriteFile(filepath.Join(w.Dir, gate+".open"), nil, 0o600)) }

	begin(w)
	open("during")
	before := len(w.GitHub.Deliveries())
	err := errors.Join(w.stories["seed-2"].ask(), w.GitHub.Flush(t.Context()))
	mentions := slices.DeleteFunc(w.GitHub.Deliveries()[before:], func(d fakegithub.Delivery) bool {
		return d.Event != "issue_comment" || w.storyOf(string(d.Payload)) != w.stories["seed-2"]
	})
	end(w)
	w.Must(err)
	// GitHub records no status for an answer that takes more than ten seconds.
	w.Must(want("the answer to the mention", mentions[0].Status, http.StatusServiceUnavailable))

	open("after")
	w.each((*story).decide)
	w.conclude(database)
	w.each(func(s *story) error { return want("Runs that failed", s.retries, 0) })
}
