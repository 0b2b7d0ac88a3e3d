package githubapp

import (
	"context"
	"encoding/json"
	"sync/atomic"

	"pilotfish/app/flow"
	"pilotfish/app/store"
)

// Source marks GitHub's Deliveries.
const Source = "github"

// Surface is Pilotfish as people meet it on GitHub.
type Surface struct {
	*flow.Parts
	// slug is known after GitHub has been asked once. Receiving never waits for that.
	slug atomic.Pointer[string]
}

// Receive stores an event, with its job, unless it plainly concerns no Agent. It says which.
func (s *Surface) Receive(ctx context.Context, guid string, e Event) (string, error) {
	if why := s.ignore(e); why != "" {
		return "ignored: " + why, nil
	}
	payload, err := json.Marshal(e)
	if err != nil {
		return "", err
	}
	return "stored", s.Store.Receive(ctx, &store.Delivery{Source: Source, GUID: guid, Event: e.Name, Payload: string(payload)})
}

func (s *Surface) directory(e Event) (Directory, bool) {
	d := Directory{Config: s.Config()}
	if slug := s.slug.Load(); slug != nil {
		d.Slug = *slug
	}
	space, ok := d.Config.SpaceOf(e.Repository.Name)
	if ok {
		d.Space = space.Name
	}
	return d, ok
}

// ignore says why an event needs no action, or gives "".
func (s *Surface) ignore(e Event) string {
	if !e.wanted() {
		return "not an event that Pilotfish acts on"
	}
	d, inSpace := s.directory(e)
	switch {
	case !inSpace:
		return "the repository is in no Space"
	case e.Installation.ID == 0:
		return "not sent through the App's own webhook"
	}
	switch e.Action {
	case "closed", "reopened":
		return ""
	case "assigned", "unassigned", "labeled", "unlabeled":
		if d.handedTo(e) == nil && (e.Action != "unlabeled" || !d.isBacklog(e.Label)) {
			return "concerns no Agent"
		}
	default:
		if e.Action == "edited" && e.Changes.Body == nil || !d.mayMention(e.text()) {
			return "concerns no Agent"
		}
	}
	if e.Sender.Type != "User" {
		return "sent by a bot"
	}
	return ""
}
