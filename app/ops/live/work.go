package live

import (
	"cmp"
	"context"
	"time"

	"pilotfish/app/config"
	"pilotfish/app/flow/dispatch"
	"pilotfish/app/store"
	"pilotfish/app/store/jobs"
	"pilotfish/app/task"
	"pilotfish/templates"
)

// busy is waiting, with what keeps the server's job from ending, if anything does.
func busy(job jobs.Standing, err error) error {
	if job.Trouble == "" {
		return cmp.Or(err, error(waiting("")))
	}
	return waiting(templates.Say("live_retrying", job.Trouble))
}

func (c *check) intake(ctx context.Context) (string, error) {
	q := c.db.Read(ctx)
	return c.await(ctx, func() (string, error) {
		// The outcome is stored after the Run, and so is read before it.
		delivery, err := q.Delivery(c.delivery.ID)
		if err != nil {
			return "", err
		}
		switch c.run, err = q.RunByKey(c.plan.Key()); {
		case err != nil:
			return "", err
		case c.run != nil:
			return templates.Say("live_queued", c.run.ID, c.run.Agent, c.run.Requester.Login), nil
		case delivery.Outcome != "":
			return "", templates.Refuse("live_not_started", delivery.Outcome)
		}
		return "", busy(jobs.StandingOf(ctx, c.db.Jobs, jobs.TakeDelivery{ID: delivery.ID}))
	})
}

// follow reads the Run again, and refuses one that has ended badly.
func (c *check) follow(ctx context.Context) error {
	run, err := c.db.Read(ctx).Run(c.run.ID)
	if err != nil {
		return err
	}
	if c.run = run; run.State.Ended() && run.State != task.Completed {
		return templates.Refuse("live_run_ended", run.State, templates.Markdown(cmp.Or(run.Failure, run.Stop)))
	}
	return nil
}

func (c *check) dispatch(ctx context.Context) (string, error) {
	limits := dispatch.Dispatcher{Store: c.db, Config: func() *config.Config { return c.cfg }, Now: store.Now}
	return c.await(ctx, func() (string, error) {
		// A Run has its branch once it is prepared. A failure after that is the next step's.
		if err := c.follow(ctx); c.run.Target.Branch != "" {
			return templates.Say("live_leased", c.run.Computer), nil
		} else if err != nil {
			return "", err
		}
		obstacle, err := limits.Obstacle(ctx, c.run)
		if why := cmp.Or(c.run.Waiting, obstacle); why != "" {
			return "", waiting(templates.Say("live_no_computer", templates.Markdown(why)))
		}
		return "", cmp.Or(err, error(waiting("")))
	})
}

func (c *check) sandbox(ctx context.Context) (string, error) {
	q := c.db.Read(ctx)
	return c.await(ctx, func() (_ string, err error) {
		if err := c.follow(ctx); err != nil || c.run.State != task.Completed {
			return "", cmp.Or(err, error(waiting("")))
		}
		if c.change, err = q.ChangeOf(c.run.ID); c.change == nil {
			return "", cmp.Or(err, error(templates.Refuse("live_no_change", task.LiveFile)))
		}
		computer, err := q.Computer(c.run.Computer)
		switch {
		case computer == nil:
			return templates.Say("live_written_gone", task.LiveFile), err
		case computer.Report.Sandbox == config.SandboxNone:
			return templates.Say("live_unsandboxed", task.LiveFile), nil
		}
		return templates.Say("live_written", task.LiveFile, computer.Report.Sandbox), nil
	})
}

// published reads the Change again. It is nil once that has a pull request, and waiting until it is clear whether it will.
func (c *check) published(ctx context.Context) error {
	change, err := c.db.Read(ctx).Change(c.change.ID)
	if err != nil {
		return err
	}
	switch c.change = change; change.State {
	case task.Published:
		return nil
	case task.Publishing:
		return busy(jobs.StandingOf(ctx, c.db.Jobs, jobs.PublishChange{ID: change.ID}))
	case task.Held:
		return templates.Refuse("live_held", templates.Markdown(change.Problem))
	}
	return templates.Refuse("live_unpublished", templates.Markdown(change.Problem))
}

// push asks GitHub, since the server records the push only together with the pull request.
func (c *check) push(ctx context.Context) (string, error) {
	asking := pace{time.Now()}
	return c.await(ctx, func() (string, error) {
		err := c.published(ctx)
		if err != nil && c.change.Verified && (c.change.State != task.Publishing || asking.due()) {
			if branch, _ := c.repo.Branch(ctx, c.change.Target.Branch); branch.SHA == c.change.HeadSHA {
				err = nil
			}
		}
		return templates.Say("live_pushed", c.change.Target.Branch, templates.Short(c.change.HeadSHA)), err
	})
}

func (c *check) pullRequest(ctx context.Context) (string, error) {
	return c.await(ctx, func() (_ string, err error) {
		if err := c.published(ctx); err != nil {
			return "", err
		}
		if c.pull, err = c.db.Read(ctx).Pull(c.change.PullID); err != nil {
			return "", err
		}
		return c.pull.URL, nil
	})
}
