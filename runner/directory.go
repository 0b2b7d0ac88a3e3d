package runner

import (
	"context"

	"pilotfish/agents"
	"pilotfish/runner/workspace"
)

// layOut gives the agent the specified directory, or a fresh worktree. Checks always get one of their own.
func (a *attempt) layOut(ctx context.Context, token string) (*workspace.Workspace, error) {
	r := a.runner
	if dir := a.Checkout.Directory; dir != "" && !a.SkipAgent {
		if a.Verify.KeepCache {
			on := workspace.Computer{Roots: r.options.Directories, Sandbox: r.options.Sandbox, Box: r.box}
			return workspace.Borrow(ctx, a.folder.path, a.mirrors(), a.Checkout, token, on)
		}
		a.record(ctx, agents.Warning("This Task is tainted, so it gets a fresh worktree: in "+dir+" it could leave ignored files for later Runs."))
	}
	spare, done := r.spares.take(a.Checkout.Repository.ID)
	defer done()
	return workspace.CreateFrom(ctx, spare, a.folder.path, a.mirrors(), a.Checkout, token)
}

// release comes before Finish, after which the server gives the directory to the next Run.
func (a *attempt) release(ctx context.Context, space *workspace.Workspace) {
	if err := space.Release(ctx); err != nil {
		a.warn("cannot put the working directory back", err)
		a.record(ctx, agents.Warning(sentence(err)))
	}
}
