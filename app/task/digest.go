package task

import (
	"slices"

	"pilotfish/agents/trace"
)

const (
	digestCalls    = 100
	digestSteps    = 20
	digestWarnings = 10
	digestServers  = 20
	digestLine     = 160
)

// Digest is a summary of a Trace. Its size is bounded, so reporting never reads the Trace itself.
type Digest struct {
	// Seq is the number of the last event taken in.
	Seq         int          `json:"seq,omitempty"`
	Start       trace.Start  `json:"start,omitzero"`
	Plan        []trace.Step `json:"plan,omitempty"`
	Calls       []Call       `json:"calls,omitempty"`
	CallCount   int          `json:"call_count,omitempty"`
	FailedCount int          `json:"failed_count,omitempty"`
	Warnings    []string     `json:"warnings,omitempty"`
}

// Call is a tool call in one line.
type Call struct {
	ID       string      `json:"id"`
	Name     string      `json:"name"`
	Server   string      `json:"server,omitempty"`
	Subagent string      `json:"subagent,omitempty"`
	Summary  string      `json:"summary,omitempty"`
	State    trace.State `json:"state"`
}

// Add takes in the next event.
func (d *Digest) Add(e trace.Event) {
	d.Seq = e.Seq
	switch {
	case e.Start != nil:
		d.setStart(e.Start)
	case e.Tool != nil:
		d.addCall(e.Subagent, e.Tool)
	case e.Kind == trace.KindPlan && e.Subagent == "":
		d.Plan = nil
		for _, step := range e.Plan[:min(len(e.Plan), digestSteps)] {
			d.Plan = append(d.Plan, trace.Step{Text: Shorten(step.Text, digestLine), State: step.State})
		}
	case e.Kind == trace.KindWarning:
		if text := Shorten(e.Text, 3*digestLine); len(d.Warnings) < digestWarnings && !slices.Contains(d.Warnings, text) {
			d.Warnings = append(d.Warnings, text)
		}
	}
}

func (d *Digest) setStart(start *trace.Start) {
	d.Start = trace.Start{Model: Shorten(start.Model, digestLine)}
	// Servers that did not connect come first, since they are the ones reported.
	for _, connected := range []bool{false, true} {
		for _, server := range start.MCP {
			if server.Connected == connected && len(d.Start.MCP) < digestServers {
				server.Name, server.Error = Shorten(server.Name, 64), Shorten(server.Error, digestLine)
				d.Start.MCP = append(d.Start.MCP, server)
			}
		}
	}
}

func (d *Digest) addCall(subagent string, tool *trace.Tool) {
	if tool.State == trace.Failed {
		d.FailedCount++
	}
	id := Shorten(tool.ID, digestLine)
	if i := slices.IndexFunc(d.Calls, func(c Call) bool { return c.ID == id && c.State == trace.Running }); i >= 0 {
		d.Calls[i].State = tool.State
		return
	}
	d.CallCount++
	if len(d.Calls) == digestCalls {
		i := d.expendable()
		d.Calls = slices.Delete(d.Calls, i, i+1)
	}
	d.Calls = append(d.Calls, Call{
		ID: id, State: tool.State, Summary: Shorten(tool.Summary, digestLine),
		Name: Shorten(tool.Name, 64), Server: Shorten(tool.Server, 64), Subagent: Shorten(subagent, 64),
	})
}

// expendable picks the call that makes room. Failures are what a reader looks for, and a running call
// would be counted again when it ends, so an old success goes first.
func (d *Digest) expendable() int {
	if i := slices.IndexFunc(d.Calls[:digestCalls/2], func(c Call) bool { return c.State == trace.Succeeded }); i >= 0 {
		return i
	}
	return max(0, slices.IndexFunc(d.Calls, func(c Call) bool { return c.State != trace.Running }))
}

// Latest is the last few calls.
func (d Digest) Latest() []Call { return d.Calls[max(0, len(d.Calls)-5):] }

// Unlisted is how many calls had to make room.
func (d Digest) Unlisted() int { return d.CallCount - len(d.Calls) }

// Shorten cuts text to at most limit characters, and marks the cut.
func Shorten(text string, limit int) string {
	count, cut := 0, 0
	for i := range text {
		if count == limit-1 {
			cut = i
		}
		if count++; count > limit {
			return text[:cut] + "…"
		}
	}
	return text
}
