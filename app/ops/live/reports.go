package live

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"pilotfish/app/clients/slack"
	"pilotfish/app/store"
	"pilotfish/app/store/jobs"
	"pilotfish/templates"
)

// comment reads the status comment from GitHub, once the server has nothing more to write to it.
func (c *check) comment(ctx context.Context) (string, error) {
	return c.await(ctx, func() (string, error) {
		if job, err := jobs.StandingOf(ctx, c.db.Jobs, jobs.ReportRun{ID: c.run.ID}); job.Pending || err != nil {
			return "", busy(job, err)
		}
		found, err := c.repo.FindComment(ctx, c.issue.Number, fmt.Sprintf("<!-- pilotfish:run:%d:", c.run.ID))
		if err != nil {
			return "", err
		} else if found == nil || !strings.Contains(found.Body, c.pull.URL) {
			return "", templates.Refuse("live_no_comment", c.givenUp(ctx, jobs.ReportRun{}.Kind()))
		}
		return found.URL, nil
	})
}

// card wants the direct message where the person has Slack: a card in the channel would hide that it failed.
func (c *check) card(ctx context.Context) (string, error) {
	p, q := c.plan, c.db.Read(ctx)
	if c.cfg.Slack == nil {
		return "", skip(templates.Say("live_no_slack"))
	} else if p.SlackUser == "" && p.Channel == "" {
		return "", skip(templates.Say("live_no_slack_user", p.Login))
	}
	item, err := q.ItemOf(c.run.ID)
	if item == nil {
		return "", cmp.Or(err, error(templates.Refuse("live_no_card", "")))
	}
	return c.await(ctx, func() (string, error) {
		job, err := jobs.StandingOf(ctx, c.db.Jobs, jobs.ReportItem{ID: item.ID})
		if err != nil {
			return "", err
		}
		cards, err := q.Cards(item.TaskID)
		for _, card := range cards {
			if card.RemoteID != "" && card.Direct {
				return templates.Say("live_card_direct", p.Login, card.URL), nil
			} else if card.RemoteID != "" && p.SlackUser == "" {
				return templates.Say("live_card_channel", p.Login, card.URL), nil
			}
		}
		if job.Pending || err != nil {
			return "", busy(job, err)
		}
		return "", templates.Refuse("live_no_card", c.slackRefusal(ctx))
	})
}

// slackRefusal asks Slack again, since the server only logs why it sent no direct message.
func (c *check) slackRefusal(ctx context.Context) string {
	if c.plan.SlackUser != "" {
		client := slack.New(slack.Options{BotToken: c.cfg.Slack.BotToken.Value(), APIURL: c.cfg.Slack.APIURL})
		if _, err := client.OpenDM(ctx, c.plan.SlackUser); err != nil {
			return err.Error()
		}
	}
	return c.givenUp(ctx, "slack.channel") + c.givenUp(ctx, jobs.ReportItem{}.Kind())
}

// givenUp is why the server last gave up on that kind of work during this check, or "".
func (c *check) givenUp(ctx context.Context, kind string) string {
	// Without it the failure is still reported.
	entries, _ := c.db.Read(ctx).Audits(store.Page{Limit: 50})
	for _, entry := range entries {
		if entry.Action == "gave up: "+kind && entry.CreatedAt.After(c.began) {
			return entry.Detail
		}
	}
	return ""
}
