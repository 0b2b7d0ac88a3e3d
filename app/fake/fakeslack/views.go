package fakeslack

import (
	"encoding/json"
	"net/url"
	"time"
)

const (
	// patience is how long Slack waits for an app's answer, and how long a trigger ID lasts.
	patience     = 3 * time.Second
	maxViewBytes = 250_000
)

// View is an open modal.
type View struct {
	ID string
	// User is the person who sees it.
	User                               string
	Title, CallbackID, PrivateMetadata string
	Blocks                             json.RawMessage

	submittable bool
}

type trigger struct {
	user   string
	issued time.Time
	used   bool
}

func (s *Server) newTrigger(user string) string {
	id := s.newID("trigger.")
	s.triggers[id] = &trigger{user: user, issued: s.now()}
	return id
}

func (s *Server) openView(args url.Values) (reply, error) {
	raw := json.RawMessage(args.Get("view"))
	if err := ValidateView(raw); err != nil {
		return reply{}, err
	}
	t := s.triggers[args.Get("trigger_id")]
	switch {
	case t == nil:
		return reply{}, refuse("invalid_trigger_id")
	case t.used:
		return reply{}, refuse("exchanged_trigger_id")
	case s.now().Sub(t.issued) > patience:
		return reply{}, refuse("expired_trigger_id")
	}
	t.used = true
	modal := asObject(raw)
	view := View{
		ID: s.newID("V"), User: t.user, Title: modal.child("title").text("text"), Blocks: modal["blocks"],
		CallbackID: modal.text("callback_id"), PrivateMetadata: modal.text("private_metadata"),
		submittable: modal["submit"] != nil,
	}
	s.views = append(s.views, view)
	s.notify()
	return reply{View: &reference{view.ID}}, nil
}
