package fakeslack

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

type interaction struct {
	Type      string    `json:"type"`
	AppID     string    `json:"api_app_id"`
	TriggerID string    `json:"trigger_id"`
	Team      reference `json:"team"`
	User      struct {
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
	ChannelID string `json:"channel_id"`
	MessageTS string `json:"message_ts"`
}

type action struct {
	Type     string `json:"type"`
	ActionID string `json:"action_id"`
	BlockID  string `json:"block_id"`
	Value    string `json:"value,omitempty"`
	ActionTS string `json:"action_ts"`
}

type wireView struct {
	ID              string          `json:"id"`
	Type            string          `json:"type"`
	CallbackID      string          `json:"callback_id"`
	PrivateMetadata string          `json:"private_metadata"`
	Blocks          json.RawMessage `json:"blocks"`
	State           struct {
		Values map[string]map[string]inputState `json:"values"`
	} `json:"state"`
}

type inputState struct {
	Type           string  `json:"type"`
	Value          *string `json:"value"`
	SelectedOption object  `json:"selected_option,omitempty"`
}

// Click presses a button as the user with that ID. The message may be out of date, as it can be on
// a person's screen. It fails unless the app answers 200 within three seconds.
func (s *Server) Click(user string, message Message, actionID string) error {
	buttons := message.Buttons()
	i := slices.IndexFunc(buttons, func(b Button) bool { return b.ActionID == actionID })
	if i < 0 {
		return fmt.Errorf("the message has no button %q, only %v", actionID, buttons)
	}
	var visible bool
	var ts string
	s.locked(func() { visible, ts = s.channels[message.Channel].has(user), s.newTS() })
	if !visible {
		return fmt.Errorf("%s is not in the channel %s", user, message.Channel)
	}
	_, err := s.send(user, interaction{
		Type:      "block_actions",
		Container: container{"message", message.Channel, message.TS},
		Channel:   reference{message.Channel},
		Message:   message.wire(true),
		Actions:   []action{{"button", actionID, buttons[i].BlockID, buttons[i].Value, ts}},
	})
	return err
}

// Submit fills in an open modal, with inputs by block_id, and sends it. The modal closes unless the
// app answers late, with another status than 200, or with errors.
func (s *Server) Submit(user string, view View, inputs map[string]string) error {
	isView := func(v View) bool { return v.ID == view.ID }
	if view.User != user || !view.submittable || !slices.ContainsFunc(s.Views(), isView) {
		return fmt.Errorf("%s has no open modal %s with a submit button", user, view.ID)
	}
	wire := wireView{ID: view.ID, Type: "modal", CallbackID: view.CallbackID, PrivateMetadata: view.PrivateMetadata, Blocks: view.Blocks}
	var err error
	if wire.State.Values, err = fillIn(view, inputs); err != nil {
		return err
	}
	body, err := s.send(user, interaction{Type: "view_submission", View: wire})
	if err != nil {
		return err
	}
	if len(body) > 0 && (!json.Valid(body) || asObject(body).text("response_action") == "errors") {
		return fmt.Errorf("the app refused the modal: %s", body)
	}
	s.locked(func() {
		s.views = slices.DeleteFunc(s.views, isView)
		s.notify()
	})
	return nil
}

// fillIn refuses what Slack's own form would not let a person send.
func fillIn(view View, inputs map[string]string) (map[string]map[string]inputState, error) {
	values := map[string]map[string]inputState{}
	for _, block := range objects(view.Blocks) {
		if block.text("type") != "input" {
			continue
		}
		id, element := block.text("block_id"), block.child("element")
		value, state := inputs[id], inputState{Type: element.text("type")}
		length, longest := utf8.RuneCountInString(value), element.number("max_length", maxInput)
		switch {
		case value == "" && !block.flag("optional"):
			return nil, fmt.Errorf("the input %q is required", id)
		case value == "":
		case state.Type == "static_select":
			options := objects(element["options"])
			i := slices.IndexFunc(options, func(option object) bool { return option.text("value") == value })
			if i < 0 {
				return nil, fmt.Errorf("the input %q has no option %q", id, value)
			}
			state.SelectedOption = options[i]
		case length > longest || length < element.number("min_length", 0):
			return nil, fmt.Errorf("the input %q does not take %d characters", id, length)
		default:
			state.Value = &value
		}
		values[id] = map[string]inputState{element.text("action_id"): state}
	}
	for id := range inputs {
		if values[id] == nil {
			return nil, fmt.Errorf("the modal has no input %q", id)
		}
	}
	return values, nil
}

func (s *Server) send(userID string, in interaction) ([]byte, error) {
	var user User
	var target string
	var now time.Time
	s.locked(func() {
		user, target, now, in.TriggerID = s.users[userID], s.interactionsURL, s.now(), s.newTrigger(userID)
	})
	if user.ID == "" || user.Deactivated {
		return nil, fmt.Errorf("there is no active user %s; call AddUser", userID)
	}
	if target == "" {
		return nil, errors.New("the app has no interactions URL; call SetInteractionsURL")
	}
	// The top-level team is the app's workspace, whoever acts.
	in.AppID, in.Team.ID = AppID, TeamID
	in.User.ID, in.User.Username, in.User.TeamID = user.ID, user.Name, user.TeamID
	payload, err := json.Marshal(in)
	if err != nil {
		return nil, err
	}
	return deliver(target, url.Values{"payload": {string(payload)}}.Encode(), now)
}

func deliver(target, form string, now time.Time) ([]byte, error) {
	request, err := http.NewRequest(http.MethodPost, target, strings.NewReader(form))
	if err != nil {
		return nil, err
	}
	request.Header, request.Close = Sign([]byte(form), now), true
	response, err := (&http.Client{Timeout: patience}).Do(request)
	if err != nil {
		return nil, fmt.Errorf("the app did not answer within %s: %w", patience, err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("the app answered %s: %s", response.Status, body)
	}
	return body, err
}

// Sign returns the headers that Slack sends with a form body.
func Sign(body []byte, now time.Time) http.Header {
	timestamp := strconv.FormatInt(now.Unix(), 10)
	mac := hmac.New(sha256.New, []byte(SigningSecret))
	mac.Write(fmt.Appendf(nil, "v0:%s:%s", timestamp, body))
	return http.Header{
		"Content-Type":              {"application/x-www-form-urlencoded"},
		"X-Slack-Request-Timestamp": {timestamp},
		"X-Slack-Signature":         {fmt.Sprintf("v0=%x", mac.Sum(nil))},
	}
}
