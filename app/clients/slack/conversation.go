package slack

import (
	"context"

	"github.com/slack-go/slack"
)

// Channel says who can read a conversation.
type Channel struct {
	Direct, Private bool
	// Shared means shared with another organisation, or about to be.
	Shared bool
}

// Post is a message in a thread. Text is plain text, and TeamID is the author's own workspace.
type Post struct {
	User, TeamID, Text, TS string
	Bot                    bool
}

// Channel asks Slack each time, since a channel can be shared at any moment.
func (c *Client) Channel(ctx context.Context, id string) (Channel, error) {
	info, err := c.api.GetConversationInfoContext(ctx, &slack.GetConversationInfoInput{ChannelID: id})
	if err != nil {
		return Channel{}, classify("look up the Slack channel "+id, err)
	}
	return Channel{
		Direct: info.IsIM, Private: info.IsPrivate || info.IsIM,
		Shared: info.IsExtShared || info.IsPendingExtShared || len(info.PendingShared) > 0,
	}, nil
}

// Thread returns the message at ts and its replies, oldest first, and stops at limit posts.
func (c *Client) Thread(ctx context.Context, channel, ts string, limit int) ([]Post, error) {
	var posts []Post
	for cursor := ""; len(posts) < limit; {
		messages, next, err := c.page(ctx, channel, ts, "", cursor)
		if err != nil {
			return nil, err
		}
		for _, m := range messages {
			// Slack repeats the first message on every page.
			if len(posts) < limit && (cursor == "" || m.Timestamp != ts) {
				posts = append(posts, Post{User: m.User, TeamID: m.Team, Text: plainText(m.Text, ""), TS: m.Timestamp, Bot: m.BotID != ""})
			}
		}
		if cursor = next; cursor == "" {
			break
		}
	}
	return posts, nil
}

// Permalink is the address at which people can open a message.
func (c *Client) Permalink(ctx context.Context, channel, ts string) (string, error) {
	link, err := c.api.GetPermalinkContext(ctx, &slack.PermalinkParameters{Channel: channel, Ts: ts})
	return link, classify("get the link to the Slack message "+ts+" in "+channel, err)
}
