package runner

import (
	"cmp"
	"context"
	"os/exec"
	"time"

	"pilotfish/runner/protocol"
)

const announceEvery = 10 * time.Second

// describe says how the Computer stands now.
func (r *Runner) describe() protocol.Computer {
	c := protocol.Computer{Name: r.options.Name, Slots: r.options.Slots, Sandbox: cmp.Or(r.options.Sandbox, "bubblewrap"), Runtimes: map[string]string{}}
	for name := range runtimes {
		if _, err := exec.LookPath(cmp.Or(r.options.RuntimePaths[name], name)); err == nil {
			c.Runtimes[name] = ""
		}
	}
	return c
}

// announce keeps the server told until ctx ends.
func (r *Runner) announce(ctx context.Context) {
	for wait := time.Duration(0); pause(ctx, wait); {
		wait = announceEvery
		if err := r.server.Announce(ctx, r.describe()); err != nil && ctx.Err() == nil {
			r.options.Log.Warn("cannot reach the server", "error", err)
			wait = time.Second
		}
	}
}
