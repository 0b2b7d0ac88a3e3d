package report

import (
	"context"
	"fmt"
	"time"

	"pilotfish/app/slack"
	"pilotfish/app/store"
	"pilotfish/templates"
)

// keepCard posts or updates an Item's Slack message. It reports whether that is, or will be, a direct message.
func (r Reporter) keepCard(ctx context.Context, key string, v templates.Run) (direct bool, err error) {
	cfg := r.Config()
	post, err := r.Store.Read(ctx).Post(key)
	if err != nil {
		return true, err
	}
	user, fallback := cfg.SlackUser(v.Item.Responsible), cfg.Slack.Channel
	if post != nil {
		direct = post.Direct
		err = r.writeCard(ctx, post, true, v)
	} else if direct = user != ""; direct && v.Item.Open() {
		var channel string
		if channel, err = r.Slack.OpenDM(ctx, user); err == nil {
			post = &store.Post{Key: key, Channel: channel, Direct: true, CreatedAt: store.Now()}
			err = r.writeCard(ctx, post, false, v)
		}
	}
	unreachable := direct && slack.Undeliverable(err) && (post == nil || post.RemoteID == "")
	if fallback == "" || !v.Item.Open() || !unreachable && (direct || post != nil) {
		return direct, err
	}
	return false, r.writeCard(ctx, &store.Post{Key: key, Channel: fallback, CreatedAt: store.Now()}, false, v)
}

func (r Reporter) writeCard(ctx context.Context, post *store.Post, tried bool, v templates.Run) error {
	// Nothing says that a channel's members may read the repository.
	card, err := v.Card(v.Task.Private && !post.Direct)
	if err != nil {
		return err
	}
	sum := digest(card.Text + string(card.Blocks))
	if post.Digest == sum {
		return nil
	}
	message := slack.Message{Key: fmt.Sprintf("%s:%d", post.Key, post.CreatedAt.Unix()), Text: card.Text, Blocks: card.Blocks}
	if post.RemoteID == "" && tried {
		if post.RemoteID, err = r.Slack.Find(ctx, post.Channel, "", message.Key, post.CreatedAt.Add(-time.Minute)); err != nil {
			return err
		}
	}
	switch {
	case post.RemoteID != "":
		err = r.Slack.Update(ctx, post.Channel, post.RemoteID, message)
	case v.Item.Open():
		if err = r.Store.SavePost(ctx, post); err == nil {
			post.RemoteID, err = r.Slack.Post(ctx, post.Channel, message)
		}
	}
	if err != nil {
		return err
	}
	post.Digest = sum
	return r.Store.SavePost(ctx, post)
}
