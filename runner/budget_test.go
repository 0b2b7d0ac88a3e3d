package runner

import (
	"errors"
	"math"
	"testing"

	"pilotfish/app/demo/fake/fakemodel"
	"pilotfish/runner/protocol"
)

func TestTheCLIsCostReplacesTheEstimate(t *testing.T) {
	t.Parallel()
	s, assignment, _ := realCLI(t, "claude", fakemodel.Shell("true").Tokens(50_000, 10_000), fakemodel.Say("Done.").Tokens(50_000, 10_000))
	// The gateway prices a call to this model at $1, and the CLI, as one to its default, at $0.40.
	assignment.Runtime.Model = "unlisted"
	s.faults["Spend"] = []error{errors.New("away"), errors.New("still away")}
	s.start(assignment)
	result := s.result(protocol.Completed)
	var first float64
	for _, event := range s.events {
		if event.Usage != nil && first == 0 {
			first = event.Usage.CostUSD
		}
	}
	if math.Abs(first-1) > 1e-9 || math.Abs(result.Usage.CostUSD-0.8) > 1e-9 || len(s.faults["Spend"]) > 0 {
		t.Errorf("the estimate after one call is $%v, and the cost of two is $%v", first, result.Usage.CostUSD)
	}
}
