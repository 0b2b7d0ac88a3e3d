package fakeslack

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
)

// FieldErrors is the app's refusal of a modal, by block_id. The modal stays open with its answers.
type FieldErrors map[string]string

func (e FieldErrors) Error() string {
	return fmt.Sprint("the app refused the modal: ", map[string]string(e))
}

func (v View) wire() payload {
	values := map[string]payload{}
	for _, f := range v.fields() {
		if values[f.block] == nil {
			values[f.block] = payload{}
		}
		values[f.block][f.action] = f.state(v.answers[f.fieldID])
	}
	return payload{
		"id": v.ID, "type": v.kind, "callback_id": v.CallbackID, "private_metadata": v.PrivateMetadata, "blocks": v.Blocks, "state": payload{"values": values},
	}
}

// modalOf finds the present state of a modal that a person has open.
func (s *Server) modalOf(user string, view View) (*View, error) {
	open := s.modal(view.ID)
	if open == nil || open.User != user {
		return nil, fmt.Errorf("%s has no open modal %q", user, view.ID)
	}
	return open, nil
}

// answer sets the first field that matches.
func (v *View) answer(name, value string, matches func(field) bool) (field, error) {
	fields := v.fields()
	i := slices.IndexFunc(fields, matches)
	if i < 0 {
		return field{}, fmt.Errorf("the modal has no input %q", name)
	}
	if err := fields[i].check(value); err != nil {
		return field{}, err
	}
	v.answers = maps.Clone(v.answers)
	v.answers[fields[i].fieldID] = value
	return fields[i], nil
}

// Fill answers an open modal's inputs, by block_id, and tells the app nothing. A select takes an option's value.
func (s *Server) Fill(user string, view View, inputs map[string]string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	open, err := s.modalOf(user, view)
	if err != nil {
		return err
	}
	for block, value := range inputs {
		if _, err := open.answer(block, value, func(f field) bool { return f.block == block }); err != nil {
			return err
		}
	}
	return nil
}

// Select chooses an option in an open modal. In an input block, the app hears of it only with dispatch_action.
func (s *Server) Select(user string, view View, actionID, value string) (err error) {
	var chosen field
	s.locked(func() {
		var open *View
		if open, err = s.modalOf(user, view); err == nil {
			chosen, err = open.answer(actionID, value, func(f field) bool { return f.action == actionID && f.isSelect() })
		}
	})
	if err != nil || !chosen.dispatches {
		return err
	}
	return s.use(user, view, payload{"type": "static_select", "action_id": actionID, "block_id": chosen.block, "selected_option": chosen.option(value)})
}

// Submit fills in a modal, as it stands now, and sends it. Other fields keep their answers. The modal
// closes unless the app does not acknowledge in time, or answers with FieldErrors.
func (s *Server) Submit(user string, view View, inputs map[string]string) error {
	if err := s.Fill(user, view, inputs); err != nil {
		return err
	}
	body, err := s.act(user, func() (payload, error) {
		open, err := s.modalOf(user, view)
		if err != nil {
			return nil, err
		}
		view = *open
		return payload{"type": "view_submission", "view": view.wire()}, view.complete()
	})
	if err != nil {
		return err
	}
	if len(body) > 0 {
		return view.refusal(body)
	}
	s.locked(func() {
		s.views = slices.DeleteFunc(s.views, func(v View) bool { return v.ID == view.ID })
		s.notify()
	})
	return nil
}

func (v View) complete() error {
	if !v.submittable {
		return fmt.Errorf("the modal %s has no submit button", v.ID)
	}
	for _, f := range v.fields() {
		if f.required && v.answers[f.fieldID] == "" {
			return fmt.Errorf("the input %q is required", f.block)
		}
	}
	return nil
}

// refusal reads the answer to a submission. Slack can show an error only under an input block.
func (v View) refusal(body json.RawMessage) error {
	answer := asObject(body)
	refused := decoded[FieldErrors](answer["errors"])
	if answer.text("response_action") != "errors" || len(refused) == 0 {
		return fmt.Errorf("the stand-in does not know the app's answer: %s", body)
	}
	for block := range refused {
		if !slices.ContainsFunc(v.fields(), func(f field) bool { return f.inInput && f.block == block }) {
			return fmt.Errorf("the app's error is for %q, which is no input block, so nobody sees it", block)
		}
	}
	return refused
}
