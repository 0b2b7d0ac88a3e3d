package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"pilotfish/agents"
	"pilotfish/agents/trace"
	"pilotfish/runner/gateway"
	"pilotfish/runner/sandbox"
	"pilotfish/runner/workspace"
)

// lingerFor is how long a CLI may take to exit after its final event.
const lingerFor = 2 * time.Second

var errLingered = errors.New("the CLI did not exit after its final event")

// runAgent returns once the CLI, all that it started and its gateway have ended.
// The error says why the CLI did not start or was stopped, and outranks the Outcome's Failure.
func (a *attempt) runAgent(ctx context.Context, program string, space *workspace.Workspace) (agents.Outcome, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	outlet, err := a.runner.box.Listen(a.folder.path)
	if err != nil {
		return agents.Outcome{}, fmt.Errorf("the gateway cannot listen: %w", err)
	}
	defer outlet.Close()
	gate, err := gateway.Start(outlet, gateway.Options{
		Runtime: a.Runtime, Network: a.Network, URL: outlet.URL, MaxTokens: a.MaxTokens, Fail: stop,
		Record: func(event trace.Event) { a.record(ctx, []trace.Event{event}) },
	})
	if err != nil {
		return agents.Outcome{}, err
	}
	defer gate.Close()
	routes, err := a.openRoutes(gate, outlet)
	if err != nil {
		return agents.Outcome{}, fmt.Errorf("the gateway cannot listen: %w", err)
	}

	servers, states := a.connectMCP(ctx, gate)

	runtime := runtimes[a.Runtime.Name]
	launch := agents.Launch{
		ConfigDir: filepath.Join(a.folder.path, "config"), Worktree: space.Worktree,
		ModelURL: outlet.URL + gateway.ModelPath, KeyVariable: a.Runtime.KeyVariable, Placeholder: gate.Placeholder,
		Model: a.Runtime.Model, Instructions: a.Instructions, WebTools: a.Network.WebTools,
		Guide: space.Guide, WorktreeSkills: space.SkillFiles, MCP: servers, Args: a.Args, MaxCostUSD: a.MaxCostUSD,
	}
	command, err := runtime.Command(launch)
	if err != nil {
		return agents.Outcome{}, err
	}
	maps.Copy(command.Env, routes)
	process, err := a.layOut(ctx, command, gate.HomeFiles(), space)
	if err != nil {
		return agents.Outcome{}, err
	}
	process.Program, process.Outlet = program, outlet

	tools, err := a.openTools(ctx, gate, stop)
	if err != nil {
		return agents.Outcome{}, err
	}
	defer time.AfterFunc(a.Timeout, func() {
		stop(fmt.Errorf("the agent was stopped at its timeout of %s. Raise the Agent's timeout, or ask for a smaller piece of work", a.Timeout))
	}).Stop()
	parser := &endingParser{Parser: mcpParser{meteredParser{runtime.NewParser(launch), gate}, states}, tools: tools}
	outcome, err := a.follow(ctx, process, parser, func() { stop(errLingered) })
	cause := context.Cause(ctx)
	tools.close()
	gate.Close()
	countTokens(&outcome.Usage, gate)
	switch {
	case tools.ending.Load() != nil:
		outcome.Failure = ""
		return outcome, nil
	case errors.Is(cause, errLingered):
		return outcome, nil
	case cause != nil:
		return outcome, cause
	case err != nil:
		return agents.Outcome{}, fmt.Errorf("the %s CLI cannot start: %w", a.Runtime.Name, err)
	}
	return outcome, nil
}

// layOut makes the CLI's folders and its environment.
func (a *attempt) layOut(ctx context.Context, command agents.Command, homeFiles map[string][]byte, space *workspace.Workspace) (sandbox.Process, error) {
	skills, err := a.gatherSkills(ctx)
	if err != nil {
		return sandbox.Process{}, err
	}
	config, errConfig := a.folder.fill("config", command.Files)
	files, errFiles := a.folder.fill("context", a.Files)
	home, errHome := a.folder.fill("home", homeFiles)
	temp, errTemp := a.folder.fill("tmp", nil)
	if err = errors.Join(errConfig, errFiles, errHome, errTemp); err == nil {
		err = writeSkills(filepath.Join(config, agents.SkillsDir), skills)
	}
	if err != nil {
		return sandbox.Process{}, fmt.Errorf("the Run's files cannot be written: %w", err)
	}

	command.Env["HOME"], command.Env["PILOTFISH_CONTEXT"] = home, files
	if space.Beside != "" {
		command.Env["PILOTFISH_REPOSITORIES"] = space.Beside
	}
	return sandbox.Process{
		Args: command.Args, Dir: space.Dir, Env: a.environment(ctx, command.Env), Temp: temp, Stdin: strings.NewReader(a.Prompt),
		Writable: []string{space.Worktree, home, config}, ReadOnly: append(space.Readable(), files),
	}, nil
}

// follow runs the CLI and turns its output into the Trace.
func (a *attempt) follow(ctx context.Context, process sandbox.Process, parser agents.Parser, lingered func()) (agents.Outcome, error) {
	var parsing sync.Mutex
	var readers sync.WaitGroup
	var linger *time.Timer
	lines := func(parse func([]byte) []trace.Event) io.WriteCloser {
		reader, writer := io.Pipe()
		readers.Go(func() {
			// An io.Pipe fails only with what its writer was closed with.
			_ = agents.ReadLines(reader, func(line []byte) {
				parsing.Lock()
				defer parsing.Unlock()
				a.record(ctx, parse(line))
				if linger == nil && parser.Ended() {
					linger = time.AfterFunc(lingerFor, lingered)
				}
			})
		})
		return writer
	}
	stdout, stderr := lines(parser.Stdout), lines(parser.Stderr)
	// Plain text is masked before it is split, or a secret of several lines would pass line by line.
	masked := a.redactor.Load().Writer(stderr)
	process.Stdout, process.Stderr = stdout, masked

	code, err := a.runner.box.Run(ctx, process)
	err = errors.Join(err, masked.Close(), stderr.Close(), stdout.Close())
	readers.Wait()
	if linger != nil {
		linger.Stop()
	}
	outcome := parser.Outcome(code)
	a.record(ctx, outcome.Closing)
	return outcome, err
}

func (a *attempt) record(ctx context.Context, events []trace.Event) {
	for _, event := range events {
		cleaned, size := cleanEvent(a.redactor.Load(), event)
		a.trace.add(ctx, cleaned, size)
	}
}
