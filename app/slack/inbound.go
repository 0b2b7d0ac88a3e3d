package slack

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"
)

// Verify checks that a request was signed by Slack within five minutes of now. A replay within that
// time passes, so act once on each Interaction.ID.
func Verify(header http.Header, body []byte, secret string, now time.Time) error {
	if secret == "" {
		return errors.New("the signing secret is empty; set slack.signing_secret")
	}
	timestamp := header.Get("X-Slack-Request-Timestamp")
	seconds, err := strconv.ParseInt(timestamp, 10, 64)
	if err != nil {
		return errors.New("the request has no valid X-Slack-Request-Timestamp; a proxy must pass Slack's headers on")
	}
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte("v0:" + timestamp + ":"))
	mac.Write(body)
	if !hmac.Equal([]byte(header.Get("X-Slack-Signature")), []byte("v0="+hex.EncodeToString(mac.Sum(nil)))) {
		return errors.New("the signature does not match; set slack.signing_secret to the app's Signing Secret")
	}
	if now.Sub(time.Unix(seconds, 0)).Abs() > clockSkew {
		return errors.New("the request's time is more than five minutes from ours; check this machine's clock")
	}
	return nil
}

// Kind is what a person did.
type Kind string

// The kinds of Interaction.
const (
	Click  Kind = "click"
	Submit Kind = "submit"
	Other  Kind = "other"
)

// Interaction is a click on a button or the submission of a modal.
type Interaction struct {
	Kind Kind
	// ID is the same for a replay of one act, and differs between two clicks.
	ID string
	// TeamID is the person's own workspace, which in a shared channel may not be the app's.
	TeamID string
	UserID string
	// ChannelID and MessageTS are empty for a Submit.
	ChannelID string
	MessageTS string
	TriggerID string
	// Action is the button's action_id, or the view's callback_id.
	Action string
	// Value is the button's value, or the view's private_metadata.
	Value string
	// Inputs are a Submit's answers, by block_id.
	Inputs map[string]string
}

type interactionPayload struct {
	Type      string `json:"type"`
	TriggerID string `json:"trigger_id"`
	User      struct {
		ID     string `json:"id"`
		TeamID string `json:"team_id"`
	} `json:"user"`
	Container struct {
		ChannelID string `json:"channel_id"`
		MessageTS string `json:"message_ts"`
	} `json:"container"`
	Actions []struct {
		Type     string `json:"type"`
		ActionID string `json:"action_id"`
		ActionTS string `json:"action_ts"`
		Value    string `json:"value"`
	} `json:"actions"`
	View struct {
		ID              string `json:"id"`
		CallbackID      string `json:"callback_id"`
		PrivateMetadata string `json:"private_metadata"`
		State           struct {
			Values map[string]map[string]inputState `json:"values"`
		} `json:"state"`
	} `json:"view"`
}

type inputState struct {
	Value          string `json:"value"`
	SelectedOption struct {
		Value string `json:"value"`
	} `json:"selected_option"`
}

// ParseInteraction reads the JSON in the "payload" field of a verified request.
func ParseInteraction(payload []byte) (Interaction, error) {
	var p interactionPayload
	if err := json.Unmarshal(payload, &p); err != nil {
		return Interaction{}, fmt.Errorf("the payload is not a Slack interaction: %w", err)
	}
	in := Interaction{Kind: Other, TeamID: p.User.TeamID, UserID: p.User.ID, TriggerID: p.TriggerID}
	var act string
	switch {
	case p.Type == "":
		return Interaction{}, errors.New("the payload is not a Slack interaction: it has no type")
	case p.Type == "block_actions" && len(p.Actions) > 0 && p.Actions[0].Type == "button":
		in.Kind, in.Action, in.Value = Click, p.Actions[0].ActionID, p.Actions[0].Value
		in.ChannelID, in.MessageTS = p.Container.ChannelID, p.Container.MessageTS
		act = p.Actions[0].ActionTS
	case p.Type == "view_submission":
		in.Kind, in.Action, in.Value = Submit, p.View.CallbackID, p.View.PrivateMetadata
		in.Inputs = map[string]string{}
		for block, elements := range p.View.State.Values {
			for _, state := range elements {
				in.Inputs[block] = cmp.Or(state.Value, state.SelectedOption.Value)
			}
		}
		// A modal that is sent again, because our answer was late, is the same act.
		act = p.View.ID
	default:
		return in, nil
	}
	if act == "" || in.UserID == "" {
		return Interaction{}, fmt.Errorf("the %s payload does not say who acted, or when", p.Type)
	}
	in.ID = fmt.Sprintf("%s:%s:%s", in.Kind, in.UserID, act)
	return in, nil
}
