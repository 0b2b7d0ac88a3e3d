package fakeslack

import (
	"encoding/json"
	"net/url"
	"slices"
	"time"
)

const (
	// patience is how long Slack waits for an app's answer, and how long a trigger ID lasts.
	patience     = 3 * time.Second
	maxViewBytes = 250_000
)

// View is an open modal or a Home tab, as it stood when it was listed.
type View struct {
	ID string
	// User is the person who sees it.
	User                               string
	Title, CallbackID, PrivateMetadata string
	Blocks                             json.RawMessage

	kind        string
	submittable bool
	// answers is replaced, never changed, since copies of the View share it.
	answers map[fieldID]string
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

func (s *Server) openView(args url.Values) (payload, error) {
	raw := json.RawMessage(args.Get("view"))
	if err := ValidateView(raw); err != nil {
		return nil, err
	}
	t := s.triggers[args.Get("trigger_id")]
	switch {
	case t == nil:
		return nil, refuse("invalid_trigger_id")
	case t.used:
		return nil, refuse("exchanged_trigger_id")
	case s.now().Sub(t.issued) > patience:
		return nil, refuse("expired_trigger_id")
	}
	t.used = true
	view := View{ID: s.newID("V"), User: t.user}.showing(raw)
	s.views = append(s.views, view)
	s.notify()
	return payload{"view": payload{"id": view.ID}}, nil
}

// showing replaces a view's content. Answers stay in the fields that keep their IDs.
func (v View) showing(raw json.RawMessage) View {
	content := asObject(raw)
	v.kind, v.Title, v.Blocks = content.text("type"), content.child("title").text("text"), content["blocks"]
	v.CallbackID, v.PrivateMetadata = content.text("callback_id"), content.text("private_metadata")
	v.submittable = content["submit"] != nil
	answers := map[fieldID]string{}
	for _, f := range v.fields() {
		answer, kept := v.answers[f.fieldID]
		if !kept {
			answer = f.initial()
		}
		answers[f.fieldID] = answer
	}
	v.answers = answers
	return v
}

func (s *Server) modal(id string) *View {
	if i := slices.IndexFunc(s.views, func(v View) bool { return v.ID == id }); i >= 0 {
		return &s.views[i]
	}
	return nil
}

func (s *Server) updateView(args url.Values) (payload, error) {
	raw := json.RawMessage(args.Get("view"))
	if err := ValidateView(raw); err != nil {
		return nil, err
	}
	view := s.modal(args.Get("view_id"))
	if view == nil {
		return nil, refuse("not_found")
	}
	*view = view.showing(raw)
	s.notify()
	return payload{"view": payload{"id": view.ID}}, nil
}

func (s *Server) publishHome(args url.Values) (payload, error) {
	raw, user := json.RawMessage(args.Get("view")), args.Get("user_id")
	if err := validateView("home_view", raw); err != nil {
		return nil, err
	}
	if s.users[user].TeamID != TeamID {
		return nil, &Error{Code: "invalid_arguments", Detail: "user_id is not a member of the workspace"}
	}
	home := View{ID: "VH" + user, User: user}.showing(raw)
	s.homes[user] = home
	s.notify()
	return payload{"view": payload{"id": home.ID}}, nil
}

// Home is what a person's Home tab shows. It is the zero View until the app publishes one.
func (s *Server) Home(user string) (home View) {
	s.locked(func() { home = s.homes[user] })
	return home
}
