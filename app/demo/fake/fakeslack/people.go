package fakeslack

import (
	"encoding/json"
	"fmt"
	"slices"

	"pilotfish/app/clients/slack"
)

// Clickable is a Message or a View.
type Clickable interface {
	Buttons() []Button
	// context starts the payload of an action by the user, who must be able to see it.
	context(s *Server, user string) (payload, error)
}

func (m Message) context(s *Server, user string) (payload, error) {
	container := payload{"type": "message", "channel_id": m.Channel, "message_ts": m.TS, "thread_ts": m.ThreadTS, "is_ephemeral": m.Ephemeral}
	in := payload{"type": "block_actions", "channel": payload{"id": m.Channel}, "container": container.trimmed()}
	if !m.Ephemeral {
		in["message"] = s.wire(m, true)
	} else if m.To != user {
		return in, fmt.Errorf("only %s sees the message", m.To)
	}
	_, err := s.present(user, m.Channel)
	return in, err
}

func (v View) context(s *Server, user string) (payload, error) {
	if v.kind == "modal" {
		open, err := s.modalOf(user, v)
		if err != nil {
			return nil, err
		}
		v = *open
	} else if v.User != user {
		return nil, fmt.Errorf("that is not the Home tab of %s", user)
	}
	return payload{"type": "block_actions", "container": payload{"type": "view", "view_id": v.ID}, "view": v.wire()}, nil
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

// member checks that a person is in a channel, and of the app's own organisation.
func (s *Server) member(id, channel string) error {
	user, err := s.present(id, channel)
	if err == nil && s.foreign(user) {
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
	return s.use(user, on, payload{"type": "button", "action_id": button.ActionID, "block_id": button.BlockID, "value": button.Value})
}

// use sends a person's action on one element.
func (s *Server) use(user string, on Clickable, action payload) error {
	_, err := s.act(user, func() (payload, error) {
		in, err := on.context(s, user)
		return payload{"actions": []payload{action.trimmed().with(payload{"action_ts": s.newTS()})}}.with(in), err
	})
	return err
}

// Shortcut picks one of the app's shortcuts from a message's menu.
func (s *Server) Shortcut(user string, message Message, callbackID string) error {
	if callbackID != slack.MakeTask || message.Ephemeral {
		return fmt.Errorf("the message has no shortcut %q", callbackID)
	}
	_, err := s.act(user, func() (payload, error) {
		return payload{
			"type": "message_action", "callback_id": callbackID, "action_ts": s.newTS(), "channel": payload{"id": message.Channel}, "message": s.wire(message, true),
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
			"command": slack.CommandName, "text": typedText(text), "api_app_id": AppID, "team_id": s.users[user].TeamID,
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
func (s *Server) act(userID string, build func() (payload, error)) (answer json.RawMessage, err error) {
	var in payload
	s.locked(func() {
		var user User
		if user, err = s.active(userID); err != nil {
			return
		}
		if in, err = build(); err != nil {
			return
		}
		// The top-level team is the app's workspace, whoever acts.
		in["api_app_id"], in["team"], in["trigger_id"] = AppID, payload{"id": TeamID}, s.newTrigger(userID)
		in["user"] = payload{"id": user.ID, "username": user.Name, "team_id": user.TeamID}
		if channel, ok := in["channel"].(payload); ok {
			in["response_url"] = s.newResponseURL(userID, fmt.Sprint(channel["id"]))
		}
	})
	if err != nil {
		return nil, err
	}
	return s.deliver(interactive, in, 0)
}
