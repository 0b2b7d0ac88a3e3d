package task_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"pilotfish/agents/trace"
	"pilotfish/app/task"
)

func TestDigestIsBounded(t *testing.T) {
	var d task.Digest
	for i := range 300 {
		text := fmt.Sprint(i, strings.Repeat("x", 5000))
		servers := append(slices.Repeat([]trace.MCPServer{{Name: text, Connected: true}}, 200), trace.MCPServer{Name: "down", Error: text})
		d.Add(trace.Event{Start: &trace.Start{Model: text, MCP: servers}})
		d.Add(trace.Event{Subagent: text, Tool: &trace.Tool{ID: text, Name: text, Server: text, Summary: text, State: trace.Running}})
		d.Add(trace.Event{Kind: trace.KindPlan, Plan: slices.Repeat([]trace.Step{{Text: text}}, 200)})
		d.Add(trace.Event{Kind: trace.KindWarning, Text: text})
	}
	if data, err := json.Marshal(d); err != nil || len(data) > 80_000 {
		t.Errorf("%d bytes, error %v", len(data), err)
	}
	if d.Start.MCP[0].Name != "down" {
		t.Error("the server that did not connect was dropped")
	}
}

func TestDigestCountsEachCallOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var d task.Digest
		add := func(id any, state trace.State) {
			d.Add(trace.Event{Tool: &trace.Tool{ID: fmt.Sprint(id), State: state}})
		}
		calls, failEvery, failed := rapid.IntRange(0, 400).Draw(t, "calls"), rapid.IntRange(1, 50).Draw(t, "failEvery"), 0
		// A sub-agent's call spans all the others.
		add("outer", trace.Running)
		for i := range calls {
			add(i, trace.Running)
			if i%failEvery == 0 {
				add(i, trace.Failed)
				failed++
			} else {
				add(i, trace.Succeeded)
			}
		}
		add("outer", trace.Succeeded)
		listed := len(slices.DeleteFunc(slices.Clone(d.Calls), func(c task.Call) bool { return c.State != trace.Failed }))
		if d.CallCount != calls+1 || d.FailedCount != failed || len(d.Calls) > 100 || failed < 49 && listed != failed {
			t.Fatalf("counted %d calls and %d failures, and listed %d of %d failures", d.CallCount, d.FailedCount, listed, failed)
		}
	})
}

func TestShorten(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, limit := rapid.String().Draw(t, "text"), rapid.IntRange(1, 20).Draw(t, "limit")
		want := text
		if utf8.RuneCountInString(text) > limit {
			want = string([]rune(text)[:limit-1]) + "…"
		}
		if got := task.Shorten(text, limit); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}
