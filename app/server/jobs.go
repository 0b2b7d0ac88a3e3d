package server

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"pilotfish/app/access"
	"pilotfish/app/console"
	"pilotfish/app/flow"
	"pilotfish/app/github"
	"pilotfish/app/githubapp"
	"pilotfish/app/inbox"
	"pilotfish/app/publish"
	"pilotfish/app/report"
	"pilotfish/app/slack"
	"pilotfish/app/store"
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
	add(s, reporter.Remind)
	add(s, reporter.Home)
	add(s, reporter.Check)
	add(s, reporter.Review)
}

// add gives every job the same manners: wait out a rate limit, drop what was refused for good, retry the rest.
func add[J store.Job](s *Server, work func(context.Context, J, store.Try) error) {
	store.Work(s.Store, func(ctx context.Context, job J, try store.Try) error {
		err := work(ctx, job, try)
		if err == nil {
			return nil
		}
		if wait, ok := errors.AsType[flow.NotYet](err); ok {
			return store.Later(time.Now().Add(time.Duration(wait)))
		}
		if limited, ok := errors.AsType[*github.RateLimited](err); ok {
			return store.Later(limited.Until)
		}
		if limited, ok := errors.AsType[*slack.RateLimited](err); ok {
			return store.Later(limited.Until)
		}
		if github.Permanent(err) || slack.Permanent(err) || try.Last {
			s.Log.Error("job given up", "job", job.Kind(), "args", job, "error", err)
			return nil
		}
		s.Log.Warn("job will be retried", "job", job.Kind(), "args", job, "try", try.Number, "error", err)
		return errors.New(s.Mask(err.Error()))
	})
}

func (s *Server) takeDelivery(ctx context.Context, job store.TakeDelivery, try store.Try) error {
	delivery, err := s.Store.Read(ctx).Delivery(job.ID)
	if err != nil || delivery.Outcome != "" {
		return err
	}
	take := s.handlers.OnSlack.Take
	if delivery.Source == githubapp.Source {
		take = s.handlers.OnGitHub.Take
	}
	outcome, err := take(ctx, delivery, try)
	if github.Permanent(err) || err != nil && try.Last {
		outcome = "failed: " + s.Mask(err.Error())
	} else if err != nil {
		return err
	}
	s.Log.Info("delivery taken", "source", delivery.Source, "delivery", delivery.GUID, "event", delivery.Event, "outcome", outcome)
	return s.Store.Conclude(ctx, delivery, outcome)
}
