package runner

import (
	"context"
	"net/http"
	"strings"
	"testing"
	"time"

	"pilotfish/app/demo/fake/fakemodel"
	"pilotfish/runner/protocol"
)

func TestCLIRidesOutAShortOutage(t *testing.T) {
	eachCLI(t, func(t *testing.T, name string) {
		t.Parallel()
		var model *fakemodel.Model
		var steps []fakemodel.Step
		// Each outage starts with the call that follows a step.
		for _, outage := range []fakemodel.Outage{fakemodel.Overloaded, fakemodel.OverloadedMidStream, fakemodel.CutMidStream, fakemodel.Disconnected} {
			steps = append(steps, fakemodel.Shell("echo step >>a.txt").After(func(context.Context) { model.Break(outage, 2*time.Second) }))
		}
		s, assignment, model := realCLI(t, name, append(steps, fakemodel.Say("Fixed."))...)
		s.start(assignment)
		result := s.result(protocol.Completed)
		s.origin.Receive(result.Change)
		if got := s.origin.Git("show", protocol.ChangeRef+":a.txt"); result.Answer != "Fixed." || strings.Count(got, "step") != len(steps) {
			t.Errorf("%q after %q", result.Answer, got)
		}
	})
}

func TestCLIKeepsItsWorkThroughALongOutage(t *testing.T) {
	eachCLI(t, func(t *testing.T, name string) {
		var model *fakemodel.Model
		s, assignment, model := realCLI(t, name, fakemodel.Shell("echo a >a.txt").After(func(context.Context) {
			model.Refuse(&fakemodel.Refusal{Status: 503, Header: http.Header{"Retry-After": {"600"}}, Body: "no healthy upstream"})
		}))
		s.start(assignment)
		result := s.result(protocol.Limited)
		s.origin.Receive(result.Change)
		if result.Wait < 9*time.Minute || !strings.Contains(result.Failure, "HTTP 503") {
			t.Errorf("%s, %q", result.Wait, result.Failure)
		}
	})
}
