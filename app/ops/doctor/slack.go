package doctor

import (
	"context"

	"pilotfish/app/clients/slack"
)

func (e *exam) slack() {
	const fix = "correct it in the slack section, and check that this machine reaches Slack"
	cfg := e.cfg.Slack
	if cfg == nil {
		e.report(Result{Name: "Slack", Status: Skipped, Detail: "not configured"})
		return
	}
	client := slack.New(slack.Options{BotToken: cfg.BotToken.Value(), APIURL: cfg.APIURL})
	var known bool
	e.check("Slack scopes", fix, func(ctx context.Context) (string, error) {
		if err := unread(cfg.BotToken); err != nil {
			return "", err
		}
		missing, err := client.MissingScopes(ctx)
		if known = err == nil; len(missing) > 0 {
			return "", fault{"the bot lacks " + list(missing), "add them under OAuth & Permissions in the app's settings, and reinstall it"}
		}
		return "all that are needed", explained(err)
	})
	e.check("Slack channel", fix, func(ctx context.Context) (string, error) {
		switch {
		case cfg.Channel == "":
			return "", skip("slack.channel is not set")
		case !known:
			return "", skip("needs the bot token")
		}
		return cfg.Channel, explained(client.CheckChannel(ctx, cfg.Channel))
	})
	if cfg.AppToken.Given() {
		e.check("Slack app token", fix, func(ctx context.Context) (string, error) {
			if err := unread(cfg.AppToken); err != nil {
				return "", err
			}
			return "good for Socket Mode", explained(client.CheckAppToken(ctx, cfg.AppToken.Value()))
		})
	}
}
