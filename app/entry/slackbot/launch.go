package slackbot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"pilotfish/app/clients/slack"
	"pilotfish/app/flow/intake"
	"pilotfish/app/markdown"
	"pilotfish/app/store"
	"pilotfish/app/task"
	"pilotfish/templates"
)

const threadLimit = 200

func (a *act) launchForm(ctx context.Context) error {
	o, chosen := a.origin(), a.Inputs["agent"]
	switch a.Kind {
	case slack.Shortcut:
		o.Source, o.Until = cmp.Or(a.ThreadTS, a.MessageTS), time.Now().Unix()
	case slack.Command:
		chosen = strings.ToLower(append(strings.Fields(a.Text), "")[1])
	}
	form, err := a.agents(chosen)
	if err != nil {
		return err
	}
	form.FromThread = o.Source != ""
	if last, err := a.Store.Read(ctx).LastChat(a.UserID); err != nil {
		return err
	} else if last != nil {
		form.Repository = last.RepoName
	}
	return a.open(ctx, formLaunch, o, form)
}

// launch opens the issue that is the shared record, and starts the Run on it.
func (a *act) launch(ctx context.Context) (err error) {
	req := task.Request{
		Key: a.key(), Agent: a.Inputs["agent"], Trigger: task.ByLaunch, By: a.by, Text: strings.TrimSpace(a.Inputs["text"]),
		Launch: task.Launch{Inputs: map[string]string{}}, Confidential: true, Unseen: true, At: store.Now(),
	}
	for id, value := range a.Inputs {
		if name, ok := strings.CutPrefix(id, inputID(req.Agent, "")); ok && value != "" {
			req.Launch.Inputs[name] = value
		}
	}
	if req.Repo, err = a.Intake.FindRepo(ctx, a.formRepository(), a.by.Login); err != nil {
		return err
	}
	if req.Text == "" {
		return templates.Refuse("changes_unsaid")
	}
	if err := a.Intake.Vet(ctx, req); err != nil {
		return err
	}
	text := templates.Issue{By: a.by.Login, Body: req.Text}
	if o := a.origin(); o.Source != "" {
		if text.Thread, err = a.thread(ctx, req.Repo, o.Channel, o.Source, float64(o.Until+1)); err != nil {
			return err
		}
	}
	for _, remark := range text.Thread {
		if remark.Untrusted {
			req.Outsider = remark.Author
		}
	}
	title, _, _ := strings.Cut(req.Text, "\n")
	issue, err := a.Reporter.OpenIssue(ctx, a.key(), req.Repo, title, text)
	if err != nil {
		return err
	}
	if req.Subject, err = a.Intake.SubjectOf(ctx, req.Repo, issue.Number); err != nil {
		return err
	}
	// On a retry the Run is there, and the person has still to be told.
	if _, err := a.Intake.Start(ctx, req, nil); err != nil && !errors.Is(err, intake.ErrRepeat) {
		return err
	}
	return a.tell(ctx, templates.Say("launched", linkTo(req.Repo, issue.Number, issue.URL)))
}

func linkTo(repo task.Repo, number int, url string) templates.Markdown {
	return templates.Markdown(templates.Link(markdown.Escape(fmt.Sprintf("%s#%d", repo.RepoName, number)), url))
}

// thread reads what was said in a Slack thread before a time. Only linked people with write access are trusted.
func (a *act) thread(ctx context.Context, repo task.Repo, channel, ts string, before float64) (remarks []task.Remark, err error) {
	app, err := a.Slack.Identity(ctx)
	if err != nil {
		return nil, err
	}
	posts, err := a.Slack.Thread(ctx, channel, ts, threadLimit)
	if err != nil {
		return nil, err
	}
	authors := map[string]task.Remark{}
	for _, post := range posts {
		if at, _ := strconv.ParseFloat(post.TS, 64); at >= before || post.User == app.UserID {
			continue
		}
		remark, known := authors[post.User]
		if !known {
			if remark, err = a.author(ctx, repo, post, app); err != nil {
				return nil, err
			}
			authors[post.User] = remark
		}
		remark.Body = markdown.Reveal(post.Text)
		remarks = append(remarks, remark)
	}
	return remarks, nil
}

func (a *act) author(ctx context.Context, repo task.Repo, post slack.Post, app slack.Identity) (task.Remark, error) {
	stranger := task.Remark{Author: "Slack user " + post.User, Untrusted: true}
	if post.Bot || post.TeamID != app.TeamID {
		return stranger, nil
	}
	person, err := a.SignIn.PersonOf(ctx, post.User)
	if _, refused := errors.AsType[task.Refusal](err); refused || err == nil && person.Login == "" {
		return stranger, nil
	} else if err != nil {
		return stranger, err
	}
	if err = a.Intake.Authorize(ctx, repo, person.Login); errors.Is(err, intake.ErrNoAccess) {
		return task.Remark{Author: person.Login, Untrusted: true}, nil
	}
	return task.Remark{Author: person.Login}, err
}
