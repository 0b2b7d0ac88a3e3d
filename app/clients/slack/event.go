package slack

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/slack-go/slack/slackevents"

	"pilotfish/app/task"
)

type eventPayload struct {
	slackevents.EventsAPICallbackEvent
	slackevents.ChallengeResponse
}

// event stands in for slackevents' inner events, which lack the author's team and fail on a block that they do not know.
type event struct {
	Type        string           `json:"type"`
	Subtype     string           `json:"subtype"`
	User        string           `json:"user"`
	UserTeam    string           `json:"user_team"`
	Team        string           `json:"team"`
	BotID       string           `json:"bot_id"`
	Edited      *struct{}        `json:"edited"`
	Channel     string           `json:"channel"`
	ChannelType string           `json:"channel_type"`
	TS          string           `json:"ts"`
	ThreadTS    string           `json:"thread_ts"`
	Text        string           `json:"text"`
	Tab         string           `json:"tab"`
	Files       []task.SlackFile `json:"files"`
}

func (e event) post() Post {
	return Post{
		User: e.User, TeamID: cmp.Or(e.UserTeam, e.Team), Text: plainText(e.Text, ""), TS: e.TS, Files: e.Files,
		Unvouched: voiceOf(e.Subtype, e.BotID) != personal,
	}
}

// ParseEvent reads the body of a verified request of the Events API. A challenge is to be sent back
// as the response's body.
func ParseEvent(body []byte) (in Interaction, challenge string, err error) {
	var p eventPayload
	if err := json.Unmarshal(body, &p); err != nil {
		return Interaction{}, "", fmt.Errorf("the body is not a Slack event: %w", err)
	}
	switch p.Type {
	case "":
		return Interaction{}, "", errors.New("the body is not a Slack event: it has no type")
	case slackevents.CallbackEvent:
		in, err = p.interaction()
		return in, "", err
	}
	return Interaction{Kind: Other}, p.Challenge, nil
}

func (p eventPayload) interaction() (Interaction, error) {
	var e event
	// An error counts only once the type is known: other events have objects under the same names.
	err := json.Unmarshal(*cmp.Or(p.InnerEvent, new(json.RawMessage)), &e)
	home := e.Type == "app_home_opened" && e.Tab == "home"
	said := e.Type == "app_mention" || e.Type == "message" && e.ChannelType == "im"
	switch {
	case e.Type == "":
		return Interaction{}, errors.New("the body is not a Slack event: its event has no type")
	case !home && !said || voiceOf(e.Subtype, e.BotID) != personal || e.Edited != nil:
		return Interaction{Kind: Other}, nil
	case err != nil:
		return Interaction{}, fmt.Errorf("the body is not a Slack %s event: %w", e.Type, err)
	}
	in := Interaction{UserID: e.User, TeamID: cmp.Or(e.UserTeam, e.Team)}
	// The outer team_id says nothing about a person in a shared channel.
	if !p.IsExtSharedChannel {
		in.TeamID = cmp.Or(in.TeamID, p.TeamID)
	}
	if home {
		return in.as(Home, p.EventID)
	}
	if e.User == "" || e.Channel == "" || e.TS == "" {
		return Interaction{}, fmt.Errorf("the %s event does not say who wrote, where or when", e.Type)
	}
	in.Kind, in.ID = Said, fmt.Sprintf("%s:%s:%s", Said, e.Channel, e.TS)
	in.ChannelID, in.MessageTS, in.ThreadTS, in.Text = e.Channel, e.TS, e.ThreadTS, plainText(e.Text, p.botUser())
	in.Files = e.Files
	// A mention has no channel_type.
	in.Direct = strings.HasPrefix(e.Channel, "D")
	return in, nil
}

func (p eventPayload) botUser() string {
	for _, installed := range p.Authorizations {
		if installed.IsBot {
			return installed.UserID
		}
	}
	return ""
}
