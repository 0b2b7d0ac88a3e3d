package api

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"pilotfish/agents/trace"
	"pilotfish/app/auth/tokens"
	"pilotfish/app/clients/api"
	model "pilotfish/app/demo/fake/fakemodel"
	"pilotfish/app/store"
	"pilotfish/app/task"
	"pilotfish/app/test/e2e"
)

// midRun has a Run make one tool call and then wait.
func midRun(t *testing.T) (program, *e2e.Gate) {
	w := e2e.Start(t, e2e.Setup{})
	p, gate := as(w, e2e.Writer), w.Gate()
	w.Model.Script("", model.WriteFile("a.txt", "a\n"), model.Say("Finished.").After(gate.Hold))
	p.post(launch("go"), "/runs")
	gate.Reached()
	return p, gate
}

// until reads on to the first Frame that is no event, or that wanted accepts.
func until(next func() api.Frame, wanted func(*trace.Event) bool) api.Frame {
	for {
		if frame := next(); frame.Event == nil || wanted != nil && wanted(frame.Event) {
			return frame
		}
	}
}

func isCall(e *trace.Event) bool { return e.Tool != nil }

func TestATraceIsLiveResumesAndEndsWithItsRun(t *testing.T) {
	t.Parallel()
	p, gate := midRun(t)
	live := p.stream("/runs/1/trace")
	call := until(live, isCall)
	e2e.Equal(p.World, "the Run so far", until(p.stream("/runs/1/trace?follow=false"), nil).Run.State, task.Running)

	doomed := as(p.World, e2e.Writer)
	cut := doomed.stream("/runs/1/trace")
	p.Must(tokens.Revoke(t.Context(), p.Server.Store, doomed.id))
	e2e.Equal(p.World, "the end of a revoked token's stream", until(cut, nil).Error.Code, api.Unauthorized)

	resumed := p.stream("/runs/1/trace?cursor=%s", call.Cursor)
	gate.Open()
	frame := resumed()
	for seq := call.Event.Seq + 1; frame.Event != nil; seq++ {
		e2e.Equal(p.World, "the next event", frame.Event.Seq, seq)
		e2e.Equal(p.World, "the unbroken stream", live().Cursor, frame.Cursor)
		frame = resumed()
	}
	e2e.Equal(p.World, "the end", frame.Run.Answer+" "+frame.Run.Change.Pull.URL, "Finished. "+p.OnlyPull().URL)
	e2e.Equal(p.World, "after the end", resumed().Type, "")
	p.expect("GET /runs/1/trace?cursor=2-1", "", 400, "beyond the end")
}

// pad adds large events to the Trace of the Run that is held.
func pad(p program, count, size int) (last int) {
	p.Await("the tool call's end", func() bool { return strings.Contains(p.send("GET /runs/1/trace?follow=false", "").body, "succeeded") })
	p.Must(p.Server.Store.Write(p.T.Context(), func(tx *store.Tx) error {
		var events []trace.Event
		for i := range count {
			last = 1000 + i
			events = append(events, trace.Event{Seq: last, Kind: trace.KindText, Text: strings.Repeat("a", size)})
		}
		return tx.AppendTrace(must(tx.Run(1)), events)
	}))
	return last
}

func TestStreamsAreBoundedAndDoNotDelayShutdown(t *testing.T) {
	t.Parallel()
	p, _ := midRun(t)
	last := pad(p, 450, 20_000)
	idle := p.stream("/runs/1/trace")
	until(idle, func(e *trace.Event) bool { return e.Seq == last })
	// This client reads nothing, and the Trace is more than the connection holds.
	stalled, _ := p.open("GET /runs/1/trace", "")
	defer stalled.Body.Close()
	for range 30 {
		p.stream("/runs/1/trace?cursor=1-%d", last)
	}
	p.expect("GET /runs/1/trace", "", 429, "32 Traces")

	began := time.Now()
	p.Stop()
	if took := time.Since(began); took > 9*time.Second {
		t.Errorf("stopping took %v, which is the whole grace period", took)
	}
	e2e.Equal(p.World, "a Run that is not over has no end", until(idle, nil).Type, "")
	rest, _ := io.ReadAll(stalled.Body)
	p.Contains(string(rest), `!"type":"end"`)
}

func TestTheClientFollowsARunAcrossARestart(t *testing.T) {
	t.Parallel()
	p, gate := midRun(t)
	client := must(api.NewClient(p.Server.URL(), p.secret))
	seen, called, over := map[string]int{}, make(chan struct{}, 100), make(chan error)
	var run api.Run
	go func() {
		var err error
		run, err = client.Trace(t.Context(), 1, true, func(frame api.Frame) {
			if seen[frame.Cursor]++; isCall(frame.Event) {
				called <- struct{}{}
			}
		})
		over <- err
	}()
	<-called
	p.Stop()
	gate.Open()
	p.Serve()
	p.Must(<-over)
	e2e.Equal(p.World, "the Run", fmt.Sprint(run.State, " ", run.Attempt), "completed 2")
	e2e.Equal(p.World, "both attempts' first events", seen["1-1"]+seen["2-1"], 2)
	for cursor, times := range seen {
		e2e.Equal(p.World, "showings of "+cursor, times, 1)
	}
}
