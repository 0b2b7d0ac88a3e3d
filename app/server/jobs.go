package server

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime/debug"
	"sync/atomic"
	"time"

	"pilotfish/app/auth/access"
	"pilotfish/app/clients/github"
	"pilotfish/app/clients/slack"
	"pilotfish/app/entry/automation"
	"pilotfish/app/entry/console"
	"pilotfish/app/entry/githubbot"
	"pilotfish/app/flow/inbox"
	"pilotfish/app/flow/intake"
	"pilotfish/app/flow/publish"
	"pilotfish/app/flow/report"
	"pilotfish/app/ops/upkeep"
	"pilotfish/app/store/jobs"
	"pilotfish/runner/mirror"
)

func (s *Server) addJobs(dataDir string) {
	publisher := &publish.Publisher{
		Parts: s.Parts, Mirrors: mirror.Set{Dir: filepath.Join(dataDir, "mirrors")}, Dir: filepath.Join(dataDir, "publish"),
	}
	s.handlers.Publisher = publisher
	reporter := report.Reporter{Parts: s.Parts, Holding: s.dispatcher.Holding}
	s.handlers.OnSlack.Reporter = reporter
	s.handlers.Console = &console.Console{
		Parts: s.Parts, Access: &access.Access{Parts: s.Parts}, Reporter: reporter, Publisher: publisher, Ignored: s.handlers.OnGitHub.Ignored, ConfigProblem: s.live.Problem,
	}
	add(s, s.takeDelivery)
	add(s, publisher.Publish)
	add(s, inbox.Inbox{Parts: s.Parts}.Apply)
	add(s, reporter.Run)
	add(s, reporter.Progress)
	add(s, reporter.Item)
	add(s, reporter.Acknowledge)
	add(s, reporter.Reply)
	keeper := upkeep.Upkeep{Parts: s.Parts}
	add(s, keeper.FindMisses)
	add(s, keeper.Prune)
	add(s, keeper.Alert)
	s.Store.Jobs.Every(upkeep.MissesEvery, jobs.FindMisses{})
	s.Store.Jobs.Every(upkeep.PruneEvery, jobs.Prune{})
	add(s, reporter.Remind)
	add(s, reporter.Home)
	add(s, reporter.Check)
	add(s, reporter.Review)
	add(s, reporter.Tell)
	add(s, automation.Automation{Parts: s.Parts}.Fire)
	s.Store.Jobs.Every(automation.Interval, jobs.FireSchedules{})
	s.Store.OnWorkflow(intake.Intake{Parts: s.Parts}.Proceed)
}

// patientTurns is how many turns in a row a periodic job may fail before a person hears of it.
const patientTurns = 12

// surviving turns a panic into an error, so that it too reaches a person in the end.
func (s *Server) surviving(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			s.Log.Error("job panicked", "cause", fmt.Sprint(cause), "stack", string(debug.Stack()))
			err = fmt.Errorf("a fault in Pilotfish, to report with the log: %v", cause)
		}
	}()
	return work()
}

// add gives every job the same manners: wait out a rate limit, drop what was refused for good, retry the rest.
func add[J jobs.Job](s *Server, work func(context.Context, J, jobs.Try) error) {
	var failedTurns atomic.Int32
	jobs.Work(s.Store.Jobs, func(ctx context.Context, job J, try jobs.Try) error {
		err := s.surviving(func() error { return work(ctx, job, try) })
		if err == nil {
			failedTurns.Store(0)
			return nil
		}
		if jobs.PutOff(err) {
			return err
		}
		if limited, ok := errors.AsType[*github.RateLimited](err); ok {
			return jobs.NotYet(time.Until(limited.Until))
		}
		if limited, ok := errors.AsType[*slack.RateLimited](err); ok {
			return jobs.NotYet(time.Until(limited.Until))
		}
		if github.Permanent(err) || slack.Permanent(err) || try.Last {
			s.Log.Error("job given up", "job", job.Kind(), "args", job, "error", err)
			// A periodic job has one try, and its next turn is the retry.
			if try.Last && try.Number == 1 {
				if failedTurns.Add(1)%patientTurns != 0 {
					return nil
				}
			} else if _, alerting := any(job).(jobs.Alert); alerting || errors.Is(err, github.ErrNotFound) {
				// What was deleted needs no telling.
				return nil
			}
			return upkeep.Upkeep{Parts: s.Parts}.Raise(ctx, job.Kind(), err.Error())
		}
		s.Log.Warn("job will be retried", "job", job.Kind(), "args", job, "try", try.Number, "error", err)
		return errors.New(s.Mask(err.Error()))
	})
}

func (s *Server) takeDelivery(ctx context.Context, job jobs.TakeDelivery, try jobs.Try) error {
	s.Store.GiveWay()
	delivery, err := s.Store.Read(ctx).Delivery(job.ID)
	if err != nil || delivery.Outcome != "" {
		return err
	}
	take := s.handlers.OnSlack.Take
	switch delivery.Source {
	case githubbot.Source:
		take = s.handlers.OnGitHub.Take
	case automation.FromSchedule, automation.FromIntegration:
		take = automation.Automation{Parts: s.Parts}.Take
	}
	outcome, err := take(ctx, delivery, try)
	if github.Permanent(err) || err != nil && try.Last {
		outcome = "failed: " + s.Mask(err.Error())
		// An issue that was deleted meanwhile is nobody's fault.
		if !errors.Is(err, github.ErrNotFound) {
			if err := (upkeep.Upkeep{Parts: s.Parts}).Raise(ctx, job.Kind(), delivery.About+": "+err.Error()); err != nil {
				return err
			}
		}
	} else if err != nil {
		return err
	}
	s.Log.Info("delivery taken", "source", delivery.Source, "delivery", delivery.GUID, "event", delivery.Event, "outcome", outcome)
	return s.Store.Conclude(ctx, delivery, outcome)
}
