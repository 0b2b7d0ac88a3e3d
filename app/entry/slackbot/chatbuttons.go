package slackbot

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"pilotfish/app/clients/github"
	"pilotfish/app/flow/report"
	"pilotfish/app/store"
	"pilotfish/app/store/jobs"
	"pilotfish/app/task"
	"pilotfish/templates"
)

// ownChat reads a chat, for the person who started it and nobody else.
func (a *act) ownChat(ctx context.Context, id int64) (*task.Chat, error) {
	chat, err := a.Store.Read(ctx).Chat(id)
	if err == nil && chat.SlackUser != a.UserID {
		return nil, templates.Refuse("chat_not_yours")
	}
	return chat, err
}

// ownTurn reads the Run that a button is for, with its chat, if the person may still write to its repository.
func (a *act) ownTurn(ctx context.Context) (*task.Run, *task.Chat, error) {
	run, err := a.Store.Read(ctx).Run(a.origin().ID)
	if err != nil {
		return nil, nil, err
	}
	chat, err := a.ownChat(ctx, run.ChatID)
	if err != nil {
		return nil, nil, err
	}
	return run, chat, a.Intake.Authorize(ctx, chat.Repo, a.by.Login)
}

func (a *act) settingsForm(ctx context.Context) error {
	chat, err := a.ownChat(ctx, a.origin().ID)
	if err != nil {
		return err
	}
	form, err := a.agents(chat.Agent)
	if err != nil {
		return err
	}
	form.Repository, form.Mode = chat.RepoName, chat.Mode
	return a.open(ctx, formSettings, a.origin(), form)
}

func (a *act) saveSettings(ctx context.Context) error {
	return a.Store.Exclusive(ctx, "chat of "+a.UserID, func() error {
		chat, err := a.ownChat(ctx, a.origin().ID)
		if err != nil {
			return err
		}
		// The button may be on a message from before the last new chat.
		if chat, err = a.Store.Read(ctx).ChatIn(a.UserID, chat.Channel, chat.ThreadTS); err != nil {
			return err
		}
		mode := task.Mode(a.Inputs["mode"])
		repo, err := a.Intake.FindRepo(ctx, a.formRepository(), a.by.Login)
		if err != nil {
			return err
		}
		agent, err := a.Intake.AgentFor(repo, a.Inputs["agent"], a.by.Login)
		if err != nil {
			return err
		} else if !slices.Contains(task.Modes, mode) {
			return templates.Refuse("not_offered")
		}
		// What was learned of one repository must not travel to another.
		if chat.RepoID != 0 && chat.RepoID != repo.RepoID {
			chat = &task.Chat{SlackUser: chat.SlackUser, Channel: chat.Channel, ThreadTS: chat.ThreadTS}
		}
		chat.Repo, chat.Agent, chat.Mode = repo, agent.Name, mode
		return a.turn(ctx, chat, "")
	})
}

func (a *act) postForm(ctx context.Context) error {
	_, chat, err := a.ownTurn(ctx)
	if err != nil {
		return err
	}
	return a.open(ctx, formPost, a.origin(), templates.Form{Repository: chat.RepoName, Number: chat.Number})
}

func (a *act) postToTask(ctx context.Context) error {
	run, chat, err := a.ownTurn(ctx)
	if err != nil {
		return err
	}
	issue, err := a.GitHub.Repo(chat.Repo).Issue(ctx, number(a.Inputs["number"]))
	if err != nil {
		return err
	}
	text, err := templates.Render("chat_post", templates.Issue{By: a.by.Login, Agent: run.Agent, Body: run.Answer})
	if err != nil {
		return err
	}
	reply := jobs.Reply{Key: fmt.Sprintf("posted:%d:%d", run.ID, issue.Number), Repo: chat.Repo, Thread: issue.Number, Text: text}
	if err := a.Store.Enqueue(ctx, reply); err != nil {
		return err
	}
	return a.tell(ctx, templates.Say("chat_posted", linkTo(chat.Repo, issue.Number, issue.URL)))
}

// shareAnswer lets a chat's channel see one turn that went to its asker alone.
func (a *act) shareAnswer(ctx context.Context) error {
	run, chat, err := a.ownTurn(ctx)
	if err != nil {
		return err
	}
	if external, err := a.Reporter.Shared(ctx, chat.Channel); err != nil {
		return err
	} else if external {
		return templates.Refuse("chat_share_refused")
	}
	return a.Store.Write(ctx, func(tx *store.Tx) error {
		if isNew, err := tx.Once(report.ShareKey(run.ID)); !isNew {
			return err
		}
		tx.Enqueue(jobs.ReportRun{ID: run.ID})
		return tx.Audit(store.Audit{Login: a.by.Login, Action: "share answer", Detail: chat.RepoName + " in the Slack channel " + chat.Channel, RunID: run.ID})
	})
}

// confirmPlan opens a plan's issues. Each has its key, so a second click or a retry opens none twice.
func (a *act) confirmPlan(ctx context.Context) error {
	run, chat, err := a.ownTurn(ctx)
	if err != nil {
		return err
	}
	plan, err := a.Reporter.PlanOf(ctx, run)
	space, inSpace := a.Config().SpaceOf(chat.RepoName)
	if err != nil {
		return err
	} else if plan == nil || !inSpace {
		return templates.Refuse("chat_no_plan")
	}
	open := func(key string, p task.Proposal, more string) (github.Issue, error) {
		text := templates.Issue{By: a.by.Login, Agent: run.Agent, Body: strings.TrimSpace(p.Body + "\n\n" + more)}
		return a.Reporter.OpenIssue(ctx, key, chat.Repo, p.Title, text, space.BacklogLabel)
	}
	parent, err := open(report.PlanKey(run.ID), *plan, "")
	if err != nil {
		return err
	}
	for i, subtask := range plan.Subtasks {
		child, err := open(fmt.Sprintf("%s:%d", report.PlanKey(run.ID), i), subtask, templates.Say("plan_part", parent.Number))
		if err != nil {
			return err
		}
		// Where GitHub has no sub-issues, the child's own words are the link.
		if err := a.GitHub.Repo(chat.Repo).AddSubIssue(ctx, parent.Number, child.ID); err != nil && !github.Permanent(err) {
			return err
		}
	}
	return a.Store.Enqueue(ctx, jobs.ReportRun{ID: run.ID})
}
