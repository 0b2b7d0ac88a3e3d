package report

import (
	"context"
	"slices"

	"pilotfish/app/clients/slack"
	"pilotfish/app/task"
)

// Shared reports whether another organisation can read a channel. One that cannot be looked at counts as shared.
func (r *Reporter) Shared(ctx context.Context, channel string) (bool, error) {
	info, err := r.Slack.Channel(ctx, channel)
	if slack.Permanent(err) {
		return true, nil
	}
	return info.Shared, err
}

// cleared reports whether a channel may hear of all that a Task's Runs read: each repository is public, or its Space lists the channel.
func (r *Reporter) cleared(channel string, t *task.Task, runs ...*task.Run) bool {
	cfg, read := r.Config(), []task.Repo{t.Repo}
	for _, run := range runs {
		read = append(read, run.Target.Beside...)
	}
	return !slices.ContainsFunc(read, func(repo task.Repo) bool {
		space, inSpace := cfg.SpaceOf(repo.RepoName)
		return repo.Private && (!inSpace || !slices.Contains(space.SlackChannels, channel))
	})
}
