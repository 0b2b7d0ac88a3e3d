// Package live proves a running installation. It opens an issue, and watches the server carry a scripted Change through the usual flow.
package live

import (
	"context"
	"errors"
	"strings"
	"time"

	"pilotfish/app/clients/github"
	"pilotfish/app/config"
	"pilotfish/app/ops/doctor"
	"pilotfish/app/store"
	"pilotfish/app/task"
	"pilotfish/templates"
)

// Limit is the default time for each step. A Computer's first clone can take a while.
const Limit = 2 * time.Minute

// The database is looked at often, and GitHub less so.
const lookEvery, askEvery = 100 * time.Millisecond, time.Second

// Options say what to check.
type Options struct {
	ConfigPath, Repository string
	// As and Agent are chosen from the configuration if they are empty.
	As, Agent string
	Limit     time.Duration
	// Agree is shown what will be created. Its error ends the check before anything is.
	Agree  func(plan string) error
	Report func(Step)
}

// Step is one step as it ended, with no secret in it.
type Step struct {
	doctor.Result
	Took time.Duration
}

// check is one live check, with what its steps have learned so far.
type check struct {
	Options
	cfg  *config.Config
	db   *store.Store
	app  *github.App
	repo *github.Repo
	plan plan

	began time.Time
	// before is the id of the last Delivery from before the issue.
	before int64
	// asked means that GitHub may have opened the issue, even if no answer says so.
	asked    bool
	issue    github.Issue
	delivery *store.Delivery
	run      *task.Run
	change   *task.Change
	pull     *task.Pull
}

type action func(context.Context) (detail string, err error)

// skip is the reason why a step does not apply.
type skip string

func (s skip) Error() string { return string(s) }

// Run reports each step as it ends, and cleans up even after ctx has ended. Its only error is Agree's.
func Run(ctx context.Context, o Options) error {
	c := &check{Options: o}
	defer func() {
		if c.db != nil {
			c.db.Close()
		}
	}()
	if !c.step(ctx, "preparation", c.prepare) {
		return nil
	}
	plan, err := templates.Render("live.plan", c.plan)
	if err != nil {
		return err
	}
	if err := o.Agree(plan); err != nil {
		return err
	}
	defer c.cleanUp(context.WithoutCancel(ctx))
	var failed string
	for _, s := range []struct {
		name string
		do   action
		// aside means that the next step does not rest on this one.
		aside bool
	}{
		{"issue", c.openIssue, false}, {"webhook", c.webhook, false}, {"intake", c.intake, false}, {"dispatch", c.dispatch, false},
		{"sandbox", c.sandbox, false}, {"push", c.push, false}, {"pull request", c.pullRequest, false},
		{"status comment", c.comment, true}, {"Slack card", c.card, true},
	} {
		if failed != "" {
			o.Report(Step{Result: doctor.Result{Name: s.name, Status: doctor.Skipped, Detail: templates.Plain(templates.Say("live_needs", failed))}})
		} else if !c.step(ctx, s.name, s.do) && (!s.aside || ctx.Err() != nil) {
			failed = s.name
		}
	}
	return nil
}

// step reports one action, unless it had nothing to do, and whether it went well.
func (c *check) step(ctx context.Context, name string, do action) bool {
	began := time.Now()
	limited, cancel := context.WithTimeout(ctx, c.Limit)
	defer cancel()
	detail, err := do(limited)
	s := Step{doctor.Result{Name: name, Status: doctor.Failed}, time.Since(began)}
	refusal, worded := errors.AsType[task.Refusal](err)
	switch {
	case err == nil && detail == "":
		return true
	case err == nil:
		s.Status = doctor.Passed
	case errors.As(err, new(skip)):
		s.Status, detail = doctor.Skipped, err.Error()
	case ctx.Err() != nil:
		detail = templates.Say("live_interrupted")
	case worded:
		detail = string(refusal)
	case limited.Err() != nil:
		detail = templates.Say("live_late", c.Limit)
	default:
		detail = templates.Say("live_other_fault", err)
	}
	if s.Detail = strings.TrimSpace(templates.Plain(detail)); c.cfg != nil {
		s.Detail = c.cfg.Mask(s.Detail)
	}
	const fix = " Fix: "
	if at := strings.LastIndex(s.Detail, fix); at >= 0 && s.Status == doctor.Failed {
		s.Detail, s.Fix = strings.TrimSpace(s.Detail[:at]), s.Detail[at+len(fix):]
	}
	c.Report(s)
	return s.Status != doctor.Failed
}

// waiting is a look's answer while its step is not over. Unless empty, it is the cause and the fix to give if time runs out.
type waiting string

func (w waiting) Error() string { return string(w) }

// await looks until the answer is other than waiting.
func (c *check) await(ctx context.Context, look func() (string, error)) (string, error) {
	var why waiting
	for ctx.Err() == nil {
		detail, err := look()
		if !errors.As(err, &why) && (err == nil || ctx.Err() == nil) {
			return detail, err
		}
		select {
		case <-ctx.Done():
		case <-time.After(lookEvery):
		}
	}
	if why == "" {
		return "", ctx.Err()
	}
	return "", templates.Refuse("live_waiting", c.Limit, templates.Markdown(why))
}

// pace keeps a look from asking GitHub more often than askEvery.
type pace struct{ last time.Time }

func (p *pace) due() bool {
	if time.Since(p.last) < askEvery {
		return false
	}
	p.last = time.Now()
	return true
}
