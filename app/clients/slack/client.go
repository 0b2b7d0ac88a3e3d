// Package slack is a thin client for Slack's Web API, and reads what Slack sends to the app.
// It never retries a call: its errors tell the caller whether, and when, to try again.
package slack

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync/atomic"

	"github.com/slack-go/slack"
)

// Options configure a Client. An empty APIURL means Slack itself.
type Options struct {
	BotToken, APIURL string
}

// Client acts as the app's bot user. It is safe for concurrent use.
type Client struct {
	api      *slack.Client
	apiURL   string
	botToken string
	gate     *gate
	identity atomic.Pointer[Identity]
}

// Identity is the workspace and the bot that the token belongs to.
type Identity struct {
	TeamID, UserID, BotID string
	// EnterpriseID is the Enterprise Grid organisation that the workspace is in, if any.
	EnterpriseID string
}

// New makes a Client without calling Slack.
func New(options Options) *Client {
	c := &Client{apiURL: strings.TrimRight(cmp.Or(options.APIURL, slack.APIURL), "/") + "/", botToken: options.BotToken, gate: newGate()}
	c.api = c.withToken(options.BotToken)
	return c
}

func (c *Client) withToken(token string) *slack.Client {
	return slack.New(token, slack.OptionAppLevelToken(token), slack.OptionAPIURL(c.apiURL), slack.OptionHTTPClient(c.gate))
}

// Identity asks Slack until it has answered once.
func (c *Client) Identity(ctx context.Context) (Identity, error) {
	if known := c.identity.Load(); known != nil {
		return *known, nil
	}
	reply, err := c.authTest(ctx)
	if err != nil {
		return Identity{}, err
	}
	identity := Identity{TeamID: reply.TeamID, UserID: reply.UserID, BotID: reply.BotID, EnterpriseID: reply.EnterpriseID}
	c.identity.Store(&identity)
	return identity, nil
}

func (c *Client) authTest(ctx context.Context) (*slack.AuthTestResponse, error) {
	reply, err := c.api.AuthTestContext(ctx)
	if err == nil && reply.BotID == "" {
		err = &Refused{Code: "not_allowed_token_type"}
	}
	return reply, classify("check the Slack bot token", err)
}

// OpenDM returns the channel of the bot's direct messages with a user.
func (c *Client) OpenDM(ctx context.Context, user string) (channel string, err error) {
	opened, _, _, err := c.api.OpenConversationContext(ctx, &slack.OpenConversationParameters{Users: []string{user}})
	if err == nil && opened == nil {
		err = errors.New("the reply names no channel")
	}
	if err != nil {
		return "", classify("open a direct message with the Slack user "+user, err)
	}
	return opened.ID, nil
}
