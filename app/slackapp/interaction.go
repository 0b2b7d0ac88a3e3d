// Package slackapp turns what people do in Slack into requests and decisions.
package slackapp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"pilotfish/app/flow"
	"pilotfish/app/github"
	"pilotfish/app/inbox"
	"pilotfish/app/intake"
	"pilotfish/app/markdown"
	"pilotfish/app/slack"
	"pilotfish/app/store"
	"pilotfish/app/task"
	"pilotfish/templates"
)

// Source marks Slack's Deliveries.
const Source = "slack"

// Surface is Pilotfish as people meet it in Slack.
type Surface struct{ *flow.Parts }

// Receive stores an interaction, with its job. A click that opens a form cannot wait for a job, and opens it now.
func (s Surface) Receive(ctx context.Context, in slack.Interaction) error {
	if in.Kind == slack.Other {
		return nil
	}
	if opensForm(in) {
		if _, err := s.person(ctx, in); err == nil {
			// A submission names no channel, so the form carries it for the reply.
			view, err := templates.Modal(in.Action, in.Value+" "+in.ChannelID, nil)
			if err == nil {
				err = s.Slack.OpenView(ctx, in.TriggerID, view)
			}
			if err == nil {
				return nil
			}
			s.Log.Warn("cannot open a Slack form", "error", err)
		}
	}
	payload, err := json.Marshal(in)
	if err != nil {
		return err
	}
	return s.Store.Receive(ctx, &store.Delivery{Source: Source, GUID: in.ID, Event: string(in.Kind), Payload: string(payload)})
}

// person is the GitHub account that a Slack user acts as.
func (s Surface) person(ctx context.Context, in slack.Interaction) (task.Person, error) {
	app, err := s.Slack.Identity(ctx)
	if err != nil {
		return task.Person{}, err
	}
	if in.TeamID != app.TeamID {
		return task.Person{}, templates.Refuse("slack_outsider")
	}
	login := s.Config().GitHubLogin(in.UserID)
	if login == "" {
		return task.Person{}, templates.Refuse("slack_unlinked", "slack: "+in.UserID)
	}
	return task.Person{Login: login}, nil
}

// Take acts on a stored interaction, and says what came of it.
func (s Surface) Take(ctx context.Context, delivery *store.Delivery, try store.Try) (string, error) {
	if s.Slack == nil {
		return "ignored: Slack is no longer configured", nil
	}
	var in slack.Interaction
	if err := json.Unmarshal([]byte(delivery.Payload), &in); err != nil {
		return "", err
	}
	if in.Kind == slack.Submit {
		in.Value, in.ChannelID, _ = strings.Cut(in.Value, " ")
	}
	err := s.decide(ctx, in)
	refusal, refused := errors.AsType[task.Refusal](err)
	switch {
	case err == nil:
		return "done: " + in.Action, nil
	case errors.Is(err, intake.ErrRepeat):
		return "ignored: " + err.Error(), nil
	case refused:
	case github.Permanent(err) || errors.Is(err, store.ErrNotFound) || errors.Is(err, intake.ErrOvertaken) || try.Last:
		refusal = templates.Refuse("request_failed", s.Mask(err.Error()))
	default:
		return "", err
	}
	text := markdown.Mrkdwn(string(refusal))
	if typed := in.Inputs["text"]; typed != "" {
		text += "\n" + markdown.Mrkdwn(templates.Say("your_text", typed))
	}
	if err := s.Slack.Whisper(ctx, in.ChannelID, in.UserID, text); err != nil && !slack.Permanent(err) {
		return "", err
	}
	return "refused: " + string(refusal), nil
}

func (s Surface) decide(ctx context.Context, in slack.Interaction) error {
	by, err := s.person(ctx, in)
	if err != nil {
		return err
	}
	if opensForm(in) {
		return templates.Refuse("slack_modal_failed")
	}
	itemID, err := strconv.ParseInt(in.Value, 10, 64)
	if err != nil {
		return templates.Refuse("not_offered")
	}
	return inbox.Inbox(s).Decide(ctx, task.Decision{
		ItemID: itemID, Verdict: task.Verdict(in.Action), By: by, On: task.OnSlack,
		Text: in.Inputs["text"], Key: fmt.Sprintf("slack:%s", in.ID),
	})
}

func opensForm(in slack.Interaction) bool {
	return in.Kind == slack.Click && (in.Action == string(task.RequestChanges) || in.Action == string(task.Reply))
}
