package slack

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"

	"github.com/slack-go/slack"

	"pilotfish/app/task"
)

// Kind is what a person did.
type Kind string

// The kinds of Interaction.
const (
	// Click is a button in a message, in a modal or on the Home tab. Link buttons count too.
	Click Kind = "click"
	// Submit is a modal that was sent.
	Submit Kind = "submit"
	// Select is a changed select in a modal. One in an input block needs dispatch_action.
	Select Kind = "select"
	// Command is a slash command.
	Command Kind = "command"
	// Shortcut is a shortcut in a message's menu.
	Shortcut Kind = "shortcut"
	// Said is a direct message to the app, or a mention of it.
	Said Kind = "said"
	// Home is a visit to the Home tab.
	Home Kind = "home"
	// Other needs only an acknowledgement.
	Other Kind = "other"
)

// Interaction is one act of a person, over either transport. Fields that Slack does not give are empty.
type Interaction struct {
	Kind Kind
	// ID is the same for a replay of one act, and differs between two clicks. All submissions of one
	// modal share it.
	ID string
	// TeamID is the person's own workspace, which in a shared channel may not be the app's. See Client.Member.
	TeamID string
	UserID string
	// ChannelID and MessageTS are empty in a modal and on the Home tab.
	ChannelID string `json:",omitempty"`
	MessageTS string `json:",omitempty"`
	// ThreadTS is the first message of the thread that the message is in.
	ThreadTS string `json:",omitempty"`
	// Direct is set for what is Said in a direct message.
	Direct      bool   `json:",omitempty"`
	TriggerID   string `json:",omitempty"`
	ResponseURL string `json:",omitempty"`
	// ViewID and Metadata are the id and private_metadata of the modal or Home tab.
	ViewID   string `json:",omitempty"`
	Metadata string `json:",omitempty"`
	// Action is the element's action_id, the callback_id of a Submit or Shortcut, or the command.
	Action string `json:",omitempty"`
	// Value is the button's or the chosen option's value, or a Submit's private_metadata.
	Value string `json:",omitempty"`
	// Text is the plain text of what was Said, of a Shortcut's message, or after a Command.
	Text string `json:",omitempty"`
	// Files are on what was Said.
	Files []task.SlackFile `json:",omitempty"`
	// Chosen is a Shortcut's message.
	Chosen *Post `json:",omitempty"`
	// Inputs are a modal's answers so far, by block_id.
	Inputs map[string]string `json:",omitempty"`
}

// Reply goes back with the acknowledgement of an Interaction.
type Reply struct {
	// Errors, by the block_id of an input, keep a submitted modal open.
	Errors map[string]string
}

// JSON is the acknowledgement's body, or nil if it has none.
func (r Reply) JSON() []byte {
	if len(r.Errors) == 0 {
		return nil
	}
	body, _ := json.Marshal(struct {
		Action string            `json:"response_action"`
		Errors map[string]string `json:"errors"`
	}{"errors", r.Errors})
	return body
}

// interactionPayload is slack.InteractionCallback without the message's blocks, which may be another app's
// and of a kind that the library refuses.
type interactionPayload struct {
	Type        slack.InteractionType `json:"type"`
	TriggerID   string                `json:"trigger_id"`
	ResponseURL string                `json:"response_url"`
	CallbackID  string                `json:"callback_id"`
	ActionTS    string                `json:"action_ts"`
	User        slack.User            `json:"user"`
	Channel     slack.Channel         `json:"channel"`
	Message     event                 `json:"message"`
	Container   slack.Container       `json:"container"`
	Actions     []slack.BlockAction   `json:"actions"`
	View        slack.View            `json:"view"`
}

func answerOf(used slack.BlockAction) string { return cmp.Or(used.Value, used.SelectedOption.Value) }

func (p interactionPayload) inputs() map[string]string {
	if p.View.State == nil || len(p.View.State.Values) == 0 {
		return nil
	}
	inputs := map[string]string{}
	for block, elements := range p.View.State.Values {
		for _, input := range elements {
			inputs[block] = answerOf(input)
		}
	}
	return inputs
}

// ParseInteraction reads the JSON in the "payload" field of a verified request.
func ParseInteraction(payload []byte) (Interaction, error) {
	var p interactionPayload
	if err := json.Unmarshal(payload, &p); err != nil {
		return Interaction{}, fmt.Errorf("the payload is not a Slack interaction: %w", err)
	}
	in := Interaction{
		TeamID: p.User.TeamID, UserID: p.User.ID, TriggerID: p.TriggerID, ResponseURL: p.ResponseURL,
		ChannelID: cmp.Or(p.Container.ChannelID, p.Channel.ID), MessageTS: cmp.Or(p.Container.MessageTs, p.Message.TS),
		ThreadTS: cmp.Or(p.Container.ThreadTs, p.Message.ThreadTS),
		ViewID:   p.View.ID, Metadata: p.View.PrivateMetadata, Inputs: p.inputs(),
	}
	var used slack.BlockAction
	if p.Type == slack.InteractionTypeBlockActions && len(p.Actions) > 0 {
		used = p.Actions[0]
	}
	in.Action, in.Value = used.ActionID, answerOf(used)
	switch {
	case p.Type == "":
		return Interaction{}, errors.New("the payload is not a Slack interaction: it has no type")
	case used.Type == "button":
		return in.as(Click, used.ActionTs)
	case used.Type == "static_select" && p.View.Type == "modal":
		return in.as(Select, used.ActionTs)
	case p.Type == slack.InteractionTypeViewSubmission:
		in.Action, in.Value = p.View.CallbackID, p.View.PrivateMetadata
		// A modal that is sent again, because our answer was late, is the same act.
		return in.as(Submit, p.View.ID)
	case p.Type == slack.InteractionTypeMessageAction:
		in.Chosen = new(p.Message.post())
		in.Action, in.Text = p.CallbackID, in.Chosen.Text
		return in.as(Shortcut, p.ActionTS)
	}
	return Interaction{Kind: Other}, nil
}

// ParseCommand reads the form of a verified slash command. Only the app's own workspace can send one.
func ParseCommand(form url.Values) (Interaction, error) {
	if form.Has("ssl_check") {
		return Interaction{Kind: Other}, nil
	}
	return fromCommand(slack.SlashCommand{
		TeamID: form.Get("team_id"), UserID: form.Get("user_id"), ChannelID: form.Get("channel_id"), Command: form.Get("command"),
		Text: form.Get("text"), TriggerID: form.Get("trigger_id"), ResponseURL: form.Get("response_url"),
	})
}

func fromCommand(c slack.SlashCommand) (Interaction, error) {
	in := Interaction{
		TeamID: c.TeamID, UserID: c.UserID, ChannelID: c.ChannelID, TriggerID: c.TriggerID, ResponseURL: c.ResponseURL,
		Action: c.Command, Text: plainText(c.Text, ""),
	}
	if in.Action == "" {
		return Interaction{}, errors.New("the form is not a Slack command: it names none")
	}
	return in.as(Command, in.TriggerID)
}

// as completes an Interaction. The act tells it from the person's others of that kind.
func (in Interaction) as(kind Kind, act string) (Interaction, error) {
	if act == "" || in.UserID == "" {
		return Interaction{}, fmt.Errorf("the %s payload does not say who acted, or when", kind)
	}
	in.Kind, in.ID = kind, fmt.Sprintf("%s:%s:%s", kind, in.UserID, act)
	return in, nil
}
