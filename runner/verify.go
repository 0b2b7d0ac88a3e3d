package runner

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"text/template"

	"pilotfish/agents"
	"pilotfish/runner/protocol"
	"pilotfish/runner/workspace"
)

//go:embed prompt.tmpl
var promptText string

var promptTemplate = template.Must(template.New("prompt").Funcs(template.FuncMap{
	"indent": func(text string) string { return "    " + strings.ReplaceAll(text, "\n", "\n    ") },
}).Parse(promptText))

// prompt is what one start of the CLI is told.
type prompt struct {
	Prompt string
	// Left names what setup left in the worktree.
	Left []string
	// Answer and Failed are from the round before.
	Answer string
	Failed []protocol.Check
}

// converse runs the agent, and again for as long as checks fail and it may retry.
func (j *job) converse(ctx context.Context) error {
	at, err := j.openSite(ctx, agentSite, j.space)
	if err != nil {
		return err
	}
	next := prompt{Prompt: j.Prompt}
	if next.Left, err = j.setUp(ctx, at); err != nil {
		return err
	}
	setup := j.result.Checks
	j.mcp = j.connectMCP(ctx, j.gate)
	for retries := j.Verify.Retries; ; retries-- {
		var text strings.Builder
		if err := promptTemplate.Execute(&text, next); err != nil {
			return err
		}
		// Earlier checks say nothing of the work that follows.
		j.result.Checks = setup
		err := j.save(ctx, j.runAgent(ctx, at, text.String()))
		if j.ended {
			j.result.Checks = nil
		}
		if err != nil || j.ReadOnly || j.ended {
			return err
		}
		if err := j.check(ctx); err != nil {
			return err
		}
		next.Answer, next.Failed = j.result.Answer, j.failedChecks()
		if len(next.Failed) == 0 || retries <= 0 {
			return nil
		}
		if j.capped(ctx) {
			j.record(ctx, agents.Warning("The failed checks do not go back to the agent, which has reached its limit of tokens or cost."))
			return nil
		}
		for i, failed := range next.Failed {
			checks := filepath.Join(j.folder.path, checksSite)
			next.Failed[i].Tail = strings.NewReplacer(filepath.Join(checks, "worktree"), j.space.Worktree, checks, j.folder.path).Replace(failed.Tail)
		}
	}
}

func (j *job) failedChecks() []protocol.Check {
	return slices.DeleteFunc(slices.Clone(j.result.Checks), func(check protocol.Check) bool { return check.ExitCode == 0 })
}

// check runs a round of setup and checks on the committed work, if there is any. It does so in a checkout of its own,
// made from the very bundle that the server gets: what the agent left elsewhere has no part, and the commands add nothing to the Change.
func (j *job) check(ctx context.Context) error {
	work := j.result.Change
	if !j.result.Rebased {
		work = cmp.Or(work, j.Checkout.Unpushed)
	}
	if len(j.Verify.Checks) == 0 || work == nil && !j.result.Rebased && !j.SkipAgent {
		return nil
	}
	j.result.Checks = nil
	space, err := j.checkOutWork(ctx, work)
	if err != nil {
		return fmt.Errorf("the work cannot be checked out for its checks: %w", err)
	}
	at, err := j.openSite(ctx, checksSite, space)
	if err != nil {
		return err
	}
	if err := j.runSetup(ctx, at); err != nil || len(j.failedChecks()) > 0 {
		return err
	}
	for _, command := range j.Verify.Checks {
		check, err := j.runCommand(ctx, at, command, false)
		if j.result.Checks = append(j.result.Checks, check); err != nil {
			return err
		}
	}
	return nil
}

func (j *job) checkOutWork(ctx context.Context, work *protocol.Change) (*workspace.Workspace, error) {
	ctx, cancel := context.WithTimeout(ctx, checkoutWithin)
	defer cancel()
	dir, err := j.folder.fill(checksSite, nil)
	if err != nil {
		return nil, err
	}
	token, err := j.gitToken(ctx)
	if err != nil {
		return nil, err
	}
	checkout := j.Checkout
	checkout.Unpushed, checkout.Since = work, ""
	space, err := workspace.Create(ctx, dir, j.mirrors(), checkout, token)
	if err != nil {
		return nil, err
	}
	return space, space.Enter(ctx, j.Subdirectory)
}
