package report

import (
	"context"
	"slices"

	"pilotfish/app/clients/slack"
	"pilotfish/app/task"
	"pilotfish/templates"
)

// Shared reports whether another organisation can read a channel. One that cannot be looked at counts as shared.
func (r *Reporter) Shared(ctx context.Context, channel string) (bool, error) {
	info, err := r.Slack.Channel(ctx, channel)
	if slack.Permanent(err) {
		return true, nil
	}
	return info.Shared, err
}

// cleared reports whether a channel may hear of all that a Run read: each repository is public, or its Space lists the channel.
func (r *Reporter) cleared(v templates.Run, channel string) bool {
	cfg := r.Config()
	return !slices.ContainsFunc(append([]task.Repo{v.Task.Repo}, v.Run.Target.Beside...), func(repo task.Repo) bool {
		space, inSpace := cfg.SpaceOf(repo.RepoName)
		return repo.Private && (!inSpace || !slices.Contains(space.SlackChannels, channel))
	})
}
