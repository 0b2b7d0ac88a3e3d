package runner

import (
	"context"
	"strings"
	"testing"

	"pilotfish/agents/trace"
	"pilotfish/runner/protocol"
)

func TestReadOnlyRunReturnsNoChange(t *testing.T) {
	s := scripted(t, "none", `echo a >a; git add a; git commit -qm Own; echo b >b; say "$(git log -1 --format=%s) $(cat b)"; finish`)
	assignment := s.assignment()
	assignment.ReadOnly = true
	s.start(assignment)
	if result := s.result(protocol.Completed); result.Answer != "Own b" || result.Change != nil {
		t.Errorf("got %+v", result)
	}
}

func TestEndlessOutputStopsTheRunAndKeepsItsWork(t *testing.T) {
	s := scripted(t, "none", `echo a >a; yes again`)
	s.start(s.assignment())
	result := s.result(protocol.Failed)
	s.origin.Receive(result.Change)
	last := s.events[len(s.events)-1]
	if !strings.Contains(result.Failure, "limit of 200000 events") || last.Seq != maxEvents+1 || last.Text != result.Failure {
		t.Errorf("got %q after %+v", result.Failure, last)
	}
}

func TestTraceEndsAtItsSizeLimit(t *testing.T) {
	buffer, overflows := newTraceBuffer(), 0
	buffer.overflow = func() { overflows++ }
	// Nothing drains the buffer, so nothing may wait for room.
	ended, end := context.WithCancel(t.Context())
	end()
	for range 2 * maxTraceMB {
		buffer.add(ended, trace.Event{Kind: trace.KindText}, 1<<20)
	}
	if overflows != 1 || len(buffer.queue) != maxTraceMB+1 || buffer.queue[maxTraceMB].Kind != trace.KindWarning {
		t.Errorf("%d overflows, and %d events", overflows, len(buffer.queue))
	}
}
