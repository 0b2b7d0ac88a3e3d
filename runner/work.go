package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"pilotfish/agents"
	"pilotfish/agents/claude"
	"pilotfish/agents/codex"
	"pilotfish/runner/mirror"
	"pilotfish/runner/protocol"
	"pilotfish/runner/workspace"
)

// The Assignment's Timeout is the agent's alone, so git has bounds of its own.
const (
	checkoutWithin = 30 * time.Minute
	changeWithin   = 10 * time.Minute
)

var runtimes = map[string]agents.Runtime{"claude": claude.Runtime{}, "codex": codex.Runtime{}}

// work goes from the checkout to the Change. Its Result is not yet redacted.
// The agent stops with ctx, and saving what it did stops only with held.
func (a *attempt) work(held, ctx context.Context) protocol.Result {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	a.trace.overflow = func() { stop(errTraceFull) }
	result := protocol.Result{Outcome: protocol.Failed}
	program, err := a.preflight(ctx)
	if err != nil {
		result.Failure = sentence(err)
		return result
	}
	space, err := a.checkOut(ctx)
	if err != nil {
		result.Failure = sentence(err)
		return result
	}
	result.StartSHA = space.StartSHA
	outcome, err := a.runAgent(ctx, program, space)
	result.Failure, result.Answer, result.Usage = outcome.Failure, outcome.Answer, outcome.Usage
	if err != nil {
		result.Failure = sentence(err)
	}

	if errors.Is(context.Cause(ctx), errCanceled) {
		return result
	}
	if !a.ReadOnly {
		saving, cancel := context.WithTimeout(held, changeWithin)
		defer cancel()
		if result.Change, err = space.Change(saving, a.runner.box); err != nil {
			result.Failure = strings.TrimSpace(fmt.Sprintf("%s\nThe agent's work could not be saved: %v", result.Failure, err))
		}
	}
	if result.Failure == "" {
		result.Outcome = protocol.Completed
	}
	return result
}

// preflight finds what would fail the Run before any time goes into it, and returns the CLI's path.
func (a *attempt) preflight(ctx context.Context) (string, error) {
	name := a.Runtime.Name
	if runtimes[name] == nil {
		return "", fmt.Errorf("this runner has no Runtime %q: upgrade it", name)
	}
	if strings.TrimSpace(a.Runtime.Key) == "" {
		return "", fmt.Errorf("there is no model key: add %s to the Agent's secret variables", strings.Join(agents.KeyVariables(name), " or "))
	}
	if err := a.runner.probe(ctx); err != nil {
		return "", err
	}
	program, err := exec.LookPath(cmp.Or(a.runner.options.RuntimePaths[name], name))
	if err != nil {
		return "", fmt.Errorf("the %s CLI was not found on the Computer %q (%w): install it, or set runtimes.%s.path",
			name, a.runner.options.Name, err, name)
	}
	return filepath.Abs(program)
}

func (a *attempt) checkOut(ctx context.Context) (*workspace.Workspace, error) {
	ctx, cancel := context.WithTimeout(ctx, checkoutWithin)
	defer cancel()
	var err error
	if a.folder, err = a.runner.folders.create(a.Lease); err != nil {
		return nil, fmt.Errorf("the runner cannot write to its folder; check its disk: %w", err)
	}
	token, err := a.gitToken(ctx)
	if err != nil {
		return nil, fmt.Errorf("there is no token to read %s with: %w", a.Checkout.Repository.Name, err)
	}
	space, err := workspace.Create(ctx, a.folder.path, a.runner.folders.mirrors, a.Checkout, token)
	switch {
	case errors.Is(err, mirror.ErrNoRef):
		return nil, fmt.Errorf("the branch was deleted, or has no commits yet (%w). Push it, then ask again", err)
	case err != nil:
		return nil, fmt.Errorf("the checkout failed: %w", err)
	}
	if err := space.Enter(ctx, a.Subdirectory); err != nil {
		return nil, err
	}
	for _, reference := range a.Beside {
		if err := space.AddBeside(ctx, a.runner.folders.mirrors, reference, token); err != nil {
			return nil, fmt.Errorf("the checkout of %s, from the Agent's read_repositories, failed: %w", reference.Repository.Name, err)
		}
	}
	return space, nil
}

// sentence words an error for a person.
func sentence(err error) string {
	text := strings.TrimSuffix(err.Error(), ".") + "."
	if first := text[0]; 'a' <= first && first <= 'z' {
		return strings.ToUpper(text[:1]) + text[1:]
	}
	return text
}
