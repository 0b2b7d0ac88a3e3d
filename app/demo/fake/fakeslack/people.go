package fakeslack

import (
	"encoding/json"
	"fmt"
	"slices"

	"pilotfish/app/clients/slack"
)

type interaction struct {
	Type        string    `json:"type"`
	AppID       string    `json:"api_app_id"`
	TriggerID   string    `json:"trigger_id"`
	ResponseURL string    `json:"response_url,omitempty"`
	CallbackID  string    `json:"callback_id,omitempty"`
	ActionTS    string    `json:"action_ts,omitempty"`
	Team        reference `json:"team"`
	User        struct {
		ID       string `json:"id"`
		Username string `json:"username"`
		TeamID   string `json:"team_id"`
	} `json:"user"`
	Container container   `json:"container,omitzero"`
	Channel   reference   `json:"channel,omitzero"`
	Message   wireMessage `json:"message,omitzero"`
	Actions   []action    `json:"actions,omitempty"`
	View      wireView    `json:"view,omitzero"`
}

type container struct {
	Type      string `json:"type"`
	ChannelID string `json:"channel_id,omitempty"`
	MessageTS string `json:"message_ts,omitempty"`
	ThreadTS  string `json:"thread_ts,omitempty"`
	Ephemeral bool   `json:"is_ephemeral,omitempty"`
	ViewID    string `json:"view_id,omitempty"`
}

type action struct {
	Type           string `json:"type"`
	ActionID       string `json:"action_id"`
	BlockID        string `json:"block_id"`
	Value          string `json:"value,omitempty"`
	SelectedOption object `json:"selected_option,omitempty"`
	ActionTS       string `json:"action_ts"`
}

// Clickable is a Message or a View.
type Clickable interface {
	Buttons() []Button
	// context starts the payload of an action by the user, who must be able to see it.
	context(s *Server, user string) (interaction, error)
}

func (m Message) context(s *Server, user string) (interaction, error) {
	in := interaction{
		Type: "block_actions", Channel: reference{m.Channel},
		Container: container{Type: "message", ChannelID: m.Channel, MessageTS: m.TS, ThreadTS: m.ThreadTS, Ephemeral: m.Ephemeral},
	}
	if !m.Ephemeral {
		in.Message = s.wire(m, true)
	} else if m.To != user {
		return in, fmt.Errorf("only %s sees the message", m.To)
	}
	_, err := s.present(user, m.Channel)
	return in, err
}

func (v View) context(s *Server, user string) (interaction, error) {
	if v.kind == "modal" {
		open, err := s.modalOf(user, v)
		if err != nil {
			return interaction{}, err
		}
		v = *open
	} else if v.User != user {
		return interaction{}, fmt.Errorf("that is not the Home tab of %s", user)
	}
	return interaction{Type: "block_actions", Container: container{Type: "view", ViewID: v.ID}, View: v.wire()}, nil
}

func (s *Server) active(id string) (User, error) {
	user := s.users[id]
	if user.ID == "" || user.Deactivated {
		return user, fmt.Errorf("there is no active user %s; call AddUser", id)
	}
	return user, nil
}

// present finds a person who is in a channel.
func (s *Server) present(id, channel string) (User, error) {
	user, err := s.active(id)
	if place, known := s.channels[channel]; err == nil && (!known || !place.has(id)) {
		err = fmt.Errorf("%s is not in the channel %s", id, channel)
	}
	return user, err
}

// member checks that a person is in a channel, and of the app's own workspace.
func (s *Server) member(id, channel string) error {
	user, err := s.present(id, channel)
	if err == nil && user.TeamID != TeamID {
		err = fmt.Errorf("%s is from another organisation, and has none of the app's commands, shortcuts or tabs", id)
	}
	return err
}

// mayCommand checks that a person is offered the app's command and shortcut in a channel.
func (s *Server) mayCommand(user, channel string) error {
	if err := s.needScope("commands"); err != nil {
		return err
	}
	return s.member(user, channel)
}

// Click presses the first button with an action ID. A message or a Home tab may be out of date, as it
// can be on a person's screen. Like every act, it fails unless the app acknowledges within three seconds.
func (s *Server) Click(user string, on Clickable, actionID string) error {
	buttons := on.Buttons()
	i := slices.IndexFunc(buttons, func(b Button) bool { return b.ActionID == actionID })
	if i < 0 {
		return fmt.Errorf("there is no button %q, only %v", actionID, buttons)
	}
	button := buttons[i]
	_, err := s.act(user, func() (interaction, error) {
		in, err := on.context(s, user)
		in.Actions = []action{{Type: "button", ActionID: button.ActionID, BlockID: button.BlockID, Value: button.Value, ActionTS: s.newTS()}}
		return in, err
	})
	return err
}

// Shortcut picks one of the app's shortcuts from a message's menu.
func (s *Server) Shortcut(user string, message Message, callbackID string) error {
	if callbackID != slack.MakeTask || message.Ephemeral {
		return fmt.Errorf("the message has no shortcut %q", callbackID)
	}
	_, err := s.act(user, func() (interaction, error) {
		return interaction{
			Type: "message_action", CallbackID: callbackID, ActionTS: s.newTS(),
			Channel: reference{message.Channel}, Message: s.wire(message, true),
		}, s.mayCommand(user, message.Channel)
	})
	return err
}

// Command runs the app's slash command with text after it, such as "inbox". The app need not be in the channel.
func (s *Server) Command(user, channel, text string) (err error) {
	var form map[string]string
	s.locked(func() {
		err = s.mayCommand(user, channel)
		form = map[string]string{
			"command": slack.CommandName, "text": typedText(text), "api_app_id": AppID, "team_id": TeamID,
			"user_id": user, "user_name": s.users[user].Name, "channel_id": channel,
			"trigger_id": s.newTrigger(user), "response_url": s.newResponseURL(user, channel),
		}
	})
	if err == nil {
		_, err = s.deliver(slashCommands, form, 0)
	}
	return err
}

// act sends the interaction that build makes under the lock, and returns the app's answer.
func (s *Server) act(userID string, build func() (interaction, error)) (answer json.RawMessage, err error) {
	var in interaction
	s.locked(func() {
		var user User
		if user, err = s.active(userID); err != nil {
			return
		}
		in, err = build()
		// The top-level team is the app's workspace, whoever acts.
		in.AppID, in.Team.ID, in.TriggerID = AppID, TeamID, s.newTrigger(userID)
		in.User.ID, in.User.Username, in.User.TeamID = user.ID, user.Name, user.TeamID
		if in.Channel.ID != "" {
			in.ResponseURL = s.newResponseURL(userID, in.Channel.ID)
		}
	})
	if err != nil {
		return nil, err
	}
	return s.deliver(interactive, in, 0)
}
