package slackbot

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"pilotfish/app/clients/slack"
	"pilotfish/app/flow/intake"
	"pilotfish/app/markdown"
	"pilotfish/app/task"
	"pilotfish/templates"
)

const threadLimit = 200

// said is a message of a thread, as the Agent is given it.
type said struct {
	task.Remark
	files []task.SlackFile
}

// withFiles names a message's files after its text, so that a reader knows whose they are.
func withFiles(text string, files []task.SlackFile) string {
	for _, file := range files {
		text += "\n" + templates.Plain(templates.Say("slack_file", file.Label()))
	}
	return strings.TrimSpace(text)
}

// thread reads what others than the app said in a Slack thread before a time.
func (a *act) thread(ctx context.Context, channel, ts string, before float64) (earlier []slack.Post, err error) {
	app, err := a.Slack.Identity(ctx)
	if err != nil {
		return nil, err
	}
	posts, err := a.Slack.Thread(ctx, channel, ts, threadLimit)
	for _, post := range posts {
		if at, _ := strconv.ParseFloat(post.TS, 64); at < before && post.User != app.UserID {
			earlier = append(earlier, post)
		}
	}
	return earlier, err
}

// weigh finds who wrote each post. Only linked members with write access are trusted.
func (a *act) weigh(ctx context.Context, repo task.Repo, channel string, posts []slack.Post) (all []said, err error) {
	type writer struct {
		user, team string
		unvouched  bool
	}
	authors := map[writer]task.Remark{}
	for _, post := range posts {
		who := writer{post.User, post.TeamID, post.Unvouched}
		remark, known := authors[who]
		if !known {
			if remark, err = a.author(ctx, repo, channel, post); err != nil {
				return nil, err
			}
			authors[who] = remark
		}
		remark.Body = markdown.Reveal(withFiles(post.Text, post.Files))
		all = append(all, said{remark, post.Files})
	}
	return all, nil
}

func (a *act) author(ctx context.Context, repo task.Repo, channel string, post slack.Post) (task.Remark, error) {
	stranger := task.Remark{Author: "Slack user " + post.User, Untrusted: true}
	if post.Unvouched {
		return stranger, nil
	}
	person, err := a.SignIn.PersonOf(ctx, post.User)
	if _, refused := errors.AsType[task.Refusal](err); refused || err == nil && person.Login == "" {
		return stranger, nil
	} else if err != nil {
		return stranger, err
	}
	member, err := a.Slack.Member(ctx, post.User, post.TeamID)
	if slack.MissingScope(err) {
		if post.TeamID != "" {
			return stranger, nil
		}
		member, err = a.onlyMembersIn(ctx, channel)
	}
	if !member || err != nil {
		return stranger, err
	}
	if err = a.Intake.Authorize(ctx, repo, person.Login); errors.Is(err, intake.ErrNoAccess) {
		return task.Remark{Author: person.Login, Untrusted: true}, nil
	}
	return task.Remark{Author: person.Login}, err
}

// onlyMembersIn vouches for an author whose workspace is not given, and whom the app may not look up, by where they wrote.
func (a *act) onlyMembersIn(ctx context.Context, channel string) (bool, error) {
	shared, err := a.Reporter.Shared(ctx, channel)
	return !shared, err
}
