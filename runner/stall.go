package runner

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"sync/atomic"
	"time"
)

// lastOutput is when a CLI last wrote anything, if only part of a line.
type lastOutput struct{ at atomic.Pointer[time.Time] }

func (l *lastOutput) Write(p []byte) (int, error) {
	l.at.Store(new(time.Now()))
	return len(p), nil
}

// watchStall stops the work once the CLI and the gateway have both been silent for the StallTimeout.
// It watches until ctx ends, and is to be given a copy of the CLI's output.
func (j *job) watchStall(ctx context.Context) io.Writer {
	if j.StallTimeout == 0 {
		return io.Discard
	}
	output, began := new(lastOutput), time.Now()
	go func() {
		for silent := time.Duration(0); pause(ctx, j.StallTimeout-silent); {
			if silent = min(time.Since(*cmp.Or(output.at.Load(), &began)), time.Since(j.gate.LastTraffic())); silent >= j.StallTimeout {
				j.stop(fmt.Errorf("the agent was stopped because it stalled: for %s it printed nothing and used no network. "+
					"The end of the Trace shows what it waited for. If that needs longer, raise the Agent's stall_timeout", j.StallTimeout))
				return
			}
		}
	}()
	return output
}
