package dispatch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"pilotfish/agents"
	"pilotfish/app/config"
	"pilotfish/app/github"
	"pilotfish/app/markdown"
	"pilotfish/app/store"
	"pilotfish/app/task"
	"pilotfish/runner/protocol"
	"pilotfish/templates"
)

// prepare works out all that the runner needs, and stores what the server must remember of it.
func (d *Dispatcher) prepare(ctx context.Context, t *task.Task, run *task.Run) (*protocol.Assignment, error) {
	cfg := d.Config()
	agent, ok := cfg.Agent(run.Agent)
	if !ok {
		return nil, templates.Refuse("agent_gone", run.Agent)
	}
	a := &protocol.Assignment{Lease: protocol.Lease{RunID: run.ID, Attempt: run.Attempt}, LeaseFor: d.LeaseFor, Timeout: agent.Timeout}
	if err := supply(a, cfg, agent); err != nil {
		return nil, err
	}
	if err := connect(a, cfg, agent); err != nil {
		return nil, err
	}
	bot, err := d.GitHub.Identity(ctx)
	if err != nil {
		return nil, err
	}
	if run.Target, err = d.target(ctx, t); err != nil {
		return nil, err
	}
	a.Checkout = protocol.Checkout{
		Repository: protocol.Repository{ID: t.RepoID, Name: t.RepoName, CloneURL: run.Target.CloneURL},
		StartRef:   run.Target.StartRef, BaseBranch: run.Target.Base, Branch: run.Target.Branch,
		Author:        protocol.Identity{Name: bot.Login, Email: bot.Email},
		CommitMessage: markdown.Plain(t.Title),
	}
	q := d.Store.Read(ctx)
	if a.Checkout.Unpushed, err = buildOn(q, run); err != nil {
		return nil, err
	}
	if err := brief(q, a, agent, t, run); err != nil {
		return nil, err
	}
	snapshot, err := json.Marshal(agent)
	if err != nil {
		return nil, err
	}
	return a, d.withLease(ctx, a.Lease, func(tx *store.Tx, locked *task.Task, stored *task.Run) error {
		if run.Target.Pull == 0 && !locked.Status.Closed() {
			locked.Branch = run.Target.Branch
		}
		tx.Stir(locked.ID)
		stored.Target, stored.AgentConfig = run.Target, string(snapshot)
		stored.LeaseUntil = store.Now().Add(d.LeaseFor)
		return tx.SaveRunQuietly(stored)
	})
}

// supply gives the Assignment its Runtime and variables. The model key goes to the runner, never into Env.
func supply(a *protocol.Assignment, cfg *config.Config, agent *config.Agent) error {
	runtime := cfg.Runtimes[agent.Runtime]
	a.Runtime = protocol.Runtime{Name: agent.Runtime, Model: runtime.Model, BaseURL: cmp.Or(runtime.BaseURL, agents.DefaultBaseURL(agent.Runtime))}
	vars, secrets := cfg.Env(agent)
	names := agents.KeyVariables(agent.Runtime)
	var unset error
	for _, name := range names {
		if key := cmp.Or(secrets[name].Value(), vars[name]); key != "" && a.Runtime.Key == "" {
			a.Runtime.KeyVariable, a.Runtime.Key = name, key
		}
		unset = cmp.Or(unset, secrets[name].Missing())
	}
	if a.Runtime.Key == "" {
		if unset != nil {
			return templates.Refuse("key_unset", agent.Name, unset.Error())
		}
		return templates.Refuse("key_missing", agent.Name, names[0], names[1])
	}
	// A group may be shared with Agents of the other Runtime, whose key must not reach this one either.
	for _, name := range slices.Concat(agents.KeyVariables(config.Claude), agents.KeyVariables(config.Codex)) {
		delete(vars, name)
		delete(secrets, name)
	}
	for _, name := range slices.Sorted(maps.Keys(secrets)) {
		if err := secrets[name].Missing(); err != nil {
			return templates.Refuse("secret_unset", name, err.Error())
		}
		vars[name] = secrets[name].Value()
		a.Secrets = append(a.Secrets, vars[name])
	}
	a.Env = vars
	return nil
}

// target continues the Task's open pull request, or else starts a branch from the default one.
func (d *Dispatcher) target(ctx context.Context, t *task.Task) (task.Target, error) {
	client := d.Repo(t.Repo)
	repo, err := client.Get(ctx)
	if err != nil {
		return task.Target{}, err
	}
	pulls, err := d.Store.Read(ctx).Pulls(t.ID)
	if err != nil {
		return task.Target{}, err
	}
	if len(pulls) > 0 {
		live, err := client.Pull(ctx, pulls[len(pulls)-1].Number)
		if err != nil && !errors.Is(err, github.ErrNotFound) {
			return task.Target{}, err
		}
		if live.Open {
			return task.OnPull(repo.CloneURL, live.Number, live.HeadRef, live.BaseRef, live.Fork), nil
		}
	}
	target := task.Target{CloneURL: repo.CloneURL, StartRef: "refs/heads/" + repo.DefaultBranch, Base: repo.DefaultBranch}
	used := func(branch string) bool {
		return slices.ContainsFunc(pulls, func(p *task.Pull) bool { return p.Branch == branch })
	}
	if t.Branch != "" && !used(t.Branch) {
		target.Branch = t.Branch
		return target, nil
	}
	for n := 1; ; n++ {
		if target.Branch = t.BranchName(n); used(target.Branch) {
			continue
		}
		if _, err := client.Branch(ctx, target.Branch); errors.Is(err, github.ErrNotFound) {
			return target, nil
		} else if err != nil {
			return target, err
		}
	}
}

// buildOn finds the unpushed work that the Run continues, and notes it in the Run's Target.
func buildOn(q store.Queries, run *task.Run) (*protocol.Change, error) {
	changes, err := q.ChangesIn(run.TaskID, task.Unpushed...)
	if len(changes) == 0 || changes[0].Target.Branch != run.Target.Branch {
		return nil, err
	}
	change := changes[0]
	run.Target.BuiltOn, run.Target.Shown = change.ID, change.Target.Shown
	if change.Verified {
		run.Target.Shown = change.HeadSHA
	}
	bundle, err := q.Bundle(change.ID)
	return &protocol.Change{HeadSHA: change.HeadSHA, Bundle: bundle}, err
}

// brief writes the instructions and the prompt.
func brief(q store.Queries, a *protocol.Assignment, agent *config.Agent, t *task.Task, run *task.Run) (err error) {
	view := templates.Prompt{Task: t, Run: run, Instructions: agent.Instructions}
	if view.Brief, err = q.Brief(run.ID); err != nil {
		return err
	}
	if view.Earlier, err = q.Runs(t.ID); err != nil {
		return err
	}
	view.Earlier = slices.DeleteFunc(view.Earlier, func(r *task.Run) bool { return r.ID >= run.ID || r.State == task.Canceled })
	if a.Instructions, err = templates.Render("instructions", view); err != nil {
		return err
	}
	a.Prompt, a.Files, err = view.Write()
	return err
}
