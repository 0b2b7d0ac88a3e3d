package slack

import (
	"context"
	"slices"
	"strings"

	"github.com/slack-go/slack"
)

// MissingScopes checks the bot token, and lists those of Scopes that it lacks.
func (c *Client) MissingScopes(ctx context.Context) ([]string, error) {
	reply, err := c.api.AuthTestContext(ctx)
	if err != nil {
		return nil, classify("auth.test", err)
	}
	if reply.BotID == "" {
		return nil, &Refused{Code: "not_allowed_token_type"}
	}
	granted := strings.Fields(strings.ReplaceAll(reply.Header.Get("X-OAuth-Scopes"), ",", " "))
	return slices.DeleteFunc(slices.Clone(Scopes), func(scope string) bool { return slices.Contains(granted, scope) }), nil
}

// CheckAppToken asks for a Socket Mode address and leaves it unused, so no event is drawn away from a server.
func (c *Client) CheckAppToken(ctx context.Context, appToken string) error {
	_, err := c.socketAddress(ctx, appToken)
	return err
}

// CheckChannel returns what Slack would answer to a post there, without posting.
func (c *Client) CheckChannel(ctx context.Context, id string) error {
	info, err := c.api.GetConversationInfoContext(ctx, &slack.GetConversationInfoInput{ChannelID: id})
	switch {
	case err != nil:
		return classify("conversations.info", err)
	case info.IsArchived:
		return &Refused{Code: "is_archived"}
	case !info.IsMember:
		return &Refused{Code: "not_in_channel"}
	}
	return nil
}
