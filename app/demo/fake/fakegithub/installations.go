package fakegithub

import (
	"maps"
	"slices"
	"time"
)

const suspended = "This installation has been suspended"

func (s *Server) reposOf(in *installation) []*Repo {
	return slices.DeleteFunc(slices.Clone(s.repos), func(r *Repo) bool { return r.in != in })
}

// briefRepo is how the events of an installation name a repository.
func briefRepo(r *Repo) object {
	return object{"id": r.ID, "node_id": nodeID("R", r.ID), "name": r.shortName(), "full_name": r.Name, "private": r.private}
}

func (s *Server) announceInstallation(name string, in *installation, by string, e object) {
	s.send(name, by, e.with(object{"installation": s.wireInstallation(in)}))
}

// Suspend blocks the repository's whole installation: its tokens are refused and its events are not sent.
func (r *Repo) Suspend(by string) {
	defer r.s.change()()
	r.in.suspendedBy, r.in.suspendedAt = by, r.s.Now()
	r.s.announceInstallation("installation", r.in, by, object{"action": "suspend"})
}

// Unsuspend undoes Suspend. The events in between are lost.
func (r *Repo) Unsuspend(by string) {
	defer r.s.change()()
	r.in.suspendedBy, r.in.suspendedAt = "", time.Time{}
	r.s.announceInstallation("installation", r.in, by, object{"action": "unsuspend"})
}

// Uninstall deletes the repository's whole installation, with its tokens.
func (r *Repo) Uninstall(by string) {
	defer r.s.change()()
	s, in := r.s, r.in
	repos := s.reposOf(in)
	s.announceInstallation("installation", in, by, object{"action": "deleted", "repositories": renderAll(repos, briefRepo)})
	for _, repo := range repos {
		repo.in = nil
	}
	s.installations = slices.DeleteFunc(s.installations, func(other *installation) bool { return other == in })
	maps.DeleteFunc(s.tokens, func(_ string, t *token) bool { return t.in == in })
}

// RemoveFromInstallation takes this one repository away from the App.
func (r *Repo) RemoveFromInstallation(by string) {
	defer r.s.change()()
	r.s.announceInstallation("installation_repositories", r.in, by, object{
		"action": "removed", "repository_selection": "selected", "repositories_added": []object{}, "repositories_removed": []object{briefRepo(r)},
	})
	r.in = nil
}
