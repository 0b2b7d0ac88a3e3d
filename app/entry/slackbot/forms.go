package slackbot

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"pilotfish/app/clients/slack"
	"pilotfish/app/config"
	"pilotfish/app/task"
	"pilotfish/templates"
)

// The forms, by their templates' names.
const (
	formLaunch   = "launch"
	formSettings = "chat_settings"
	formPost     = "post_to_task"
	formDiff     = "view_diff"
)

// origin is what a form remembers, since its submission names no place.
type origin struct {
	// ID is that of the Item, Run or Chat that the form is about.
	ID int64 `json:"id,omitempty"`
	// SHA is the commit that a button was shown with.
	SHA     string `json:"-"`
	Channel string `json:"channel,omitempty"`
	Thread  string `json:"thread,omitempty"`
	// Source is the thread that a shortcut makes a Task of, as it was at the time Until.
	Source string `json:"source,omitempty"`
	Until  int64  `json:"until,omitempty"`
	// Shortcut is the secret under which the shortcut's own payload is stored.
	Shortcut string `json:"shortcut,omitempty"`
}

func (a *act) origin() (o origin) {
	if a.Kind == slack.Submit {
		_ = json.Unmarshal([]byte(a.Value), &o)
		return o
	}
	if a.Kind == slack.Select {
		_ = json.Unmarshal([]byte(a.Metadata), &o)
		return o
	}
	id, sha, _ := strings.Cut(a.Value, " ")
	o.ID, _ = strconv.ParseInt(id, 10, 64)
	o.SHA = sha
	o.Channel, o.Thread = a.ChannelID, a.ThreadTS
	return o
}

// form gives what opens or changes a form for this act, or nil if it is not of that sort.
func (a *act) form() func(context.Context) error {
	verb, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(a.Text)), " ")
	switch {
	case a.Kind == slack.Select || a.Kind == slack.Shortcut || a.Kind == slack.Command && verb == "run":
		return a.launchForm
	case a.Kind != slack.Click:
		return nil
	case a.Action == string(task.RequestChanges) || a.Action == string(task.Reply):
		return func(ctx context.Context) error { return a.open(ctx, a.Action, a.origin(), nil) }
	}
	return map[string]func(context.Context) error{formDiff: a.diffForm, formSettings: a.settingsForm, formPost: a.postForm}[a.Action]
}

func (a *act) open(ctx context.Context, name string, o origin, data any) error {
	remembered, err := json.Marshal(o)
	if err != nil {
		return err
	}
	view, err := templates.Modal(name, string(remembered), data)
	if err != nil {
		return err
	}
	if a.Kind == slack.Select {
		return a.Slack.UpdateView(ctx, a.ViewID, view)
	}
	return a.Slack.OpenView(ctx, a.TriggerID, view)
}

// agents starts a Form with the Agents that are open to the person, and the named one chosen if it is among them.
func (a *act) agents(chosen string) (templates.Form, error) {
	var form templates.Form
	cfg := a.Config()
	for i := range cfg.Agents {
		if cfg.Agents[i].OpenTo(a.by.Login) {
			form.Agents = append(form.Agents, &cfg.Agents[i])
		}
	}
	if len(form.Agents) == 0 {
		return form, templates.Refuse("slack_no_agents")
	}
	form.Agent = form.Agents[max(0, slices.IndexFunc(form.Agents, func(agent *config.Agent) bool { return agent.Name == chosen }))]
	return form, nil
}

// formRepository takes an address as well as a name.
func (a *act) formRepository() string {
	typed := a.Inputs["repository"]
	return cmp.Or(a.repositoryIn(typed), typed)
}

func inputID(agent, name string) string { return "input:" + agent + ":" + name }

// faults finds what is wrong with a submission while its form is still open. It needs only the configuration.
func (a *act) faults() map[string]string {
	faults := map[string]string{}
	if a.Kind != slack.Submit {
		return nil
	}
	if typed, asked := a.Inputs["repository"]; asked {
		if _, ok := a.Config().SpaceOf(a.formRepository()); !ok {
			faults["repository"] = templates.Plain(templates.Say("repo_unknown", typed))
		}
	}
	if typed, asked := a.Inputs["number"]; asked && number(typed) == 0 {
		faults["number"] = templates.Say("number_wrong")
	}
	if agent, ok := a.Config().Agent(a.Inputs["agent"]); ok {
		for _, input := range agent.Inputs {
			id := inputID(agent.Name, input.Name)
			if _, err := input.Check(a.Inputs[id]); err != nil && a.Inputs[id] != "" {
				faults[id] = templates.Plain(templates.Say("input_wrong", input.Name, err.Error()))
			}
		}
	}
	return faults
}

// number reads 12 or #12. It is 0 for anything else, such as an address, which may be another repository's.
func number(text string) int {
	n, _ := strconv.Atoi(strings.TrimPrefix(strings.TrimSpace(text), "#"))
	return max(n, 0)
}

func (a *act) diffForm(ctx context.Context) error {
	q := a.Store.Read(ctx)
	item, err := q.Item(a.origin().ID)
	if err != nil {
		return err
	}
	t, err := q.Task(item.TaskID)
	if err != nil {
		return err
	}
	if err := a.Intake.Authorize(ctx, t.Repo, a.by.Login); err != nil {
		return err
	}
	change, err := q.Change(item.ChangeID)
	if err != nil {
		return err
	}
	if change.State != task.Held {
		return templates.Refuse("not_held")
	}
	return a.open(ctx, formDiff, a.origin(), change)
}
