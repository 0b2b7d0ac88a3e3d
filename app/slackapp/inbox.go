package slackapp

import (
	"context"
	"strings"

	"pilotfish/app/inbox"
	"pilotfish/app/intake"
	"pilotfish/app/report"
	"pilotfish/app/store"
	"pilotfish/app/task"
	"pilotfish/templates"
)

func (a *act) decide(ctx context.Context) error {
	return inbox.Inbox{Parts: a.Parts}.Decide(ctx, task.Decision{
		ItemID: a.origin().ID, Verdict: task.Verdict(a.Action), By: a.by, On: task.OnSlack, Text: a.Inputs["text"], Key: a.key(),
	})
}

func (a *act) stop(ctx context.Context) error {
	run, err := a.Store.Read(ctx).Run(a.origin().ID)
	if err != nil {
		return err
	}
	return a.intake().Stop(ctx, intake.Order{Key: a.key(), TaskID: run.TaskID, RunID: run.ID, Agent: run.Agent, By: a.by, On: task.OnSlack})
}

func (a *act) home(ctx context.Context) error {
	if err := a.member(ctx); err != nil {
		return err
	}
	return a.Store.Write(ctx, func(tx *store.Tx) error {
		tx.Enqueue(store.ReportHome{User: a.UserID})
		_, err := tx.Once(report.HomeKey(a.UserID))
		return err
	})
}

// command does every slash command but run, which opens a form.
func (a *act) command(ctx context.Context) error {
	if err := a.member(ctx); err != nil {
		return err
	}
	words := append(strings.Fields(a.Text), "", "")
	switch verb := strings.ToLower(words[0]); {
	case verb == "link" && words[1] == "":
		url, err := a.signIn().OfferLink(ctx, a.UserID)
		if err != nil {
			return err
		}
		return a.tell(ctx, templates.Say("link_begin", templates.Markdown(templates.Link(templates.Say("link_label"), url))))
	case verb == "link":
		login, err := a.signIn().ConfirmLink(ctx, a.UserID, words[1])
		if err != nil {
			return err
		}
		return a.tell(ctx, templates.Say("link_done", login))
	case verb == "unlink":
		if err := a.Store.DeleteLink(ctx, a.UserID); err != nil {
			return err
		}
		return a.tell(ctx, templates.Say("link_removed"))
	case verb != "inbox":
		return a.tell(ctx, templates.Say("slack_help"))
	}
	if err := a.identify(ctx); err != nil {
		return err
	}
	blocks, err := a.Reporter.Overview(ctx, a.by.Login)
	if err != nil {
		return err
	}
	return a.Slack.Respond(ctx, a.ResponseURL, "Inbox", blocks)
}
