package store

import (
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"math"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"pilotfish/app/task"
)

// Each queue has its own workers, so that a backlog of comments cannot delay a new request.
const (
	intakeWorkers   = 6
	publishWorkers  = 3
	reportWorkers   = 4
	progressWorkers = 1

	jobTimeout = 10 * time.Minute
	// publishTimeout leaves time for a large repository's first fetch.
	publishTimeout = 40 * time.Minute
	// jobAttempts, with retryPolicy, carries a job through an outage of about two days.
	jobAttempts = 300
)

// Job is work that commits with the state that calls for it. Every job is safe to run twice.
type Job interface {
	Kind() string
	queue() string
}

type (
	onIntake  struct{}
	onPublish struct{}
	onReport  struct{}
)

func (onIntake) queue() string  { return "intake" }
func (onPublish) queue() string { return "publish" }
func (onReport) queue() string  { return "report" }

// TakeDelivery acts on a stored Delivery.
type TakeDelivery struct {
	onIntake
	ID int64 `json:"id"`
}

// PublishChange verifies and pushes a Change.
type PublishChange struct {
	onPublish
	ID int64 `json:"id"`
}

// ApplyDecision carries a settled Item over to its pull request.
type ApplyDecision struct {
	onPublish
	ItemID int64 `json:"item_id"`
}

// ReportRun brings a status comment in line with its Run.
type ReportRun struct {
	onReport
	ID int64 `json:"id"`
}

// ReportProgress is ReportRun for an edit that may be skipped.
type ReportProgress struct {
	ID int64 `json:"id"`
}

func (ReportProgress) queue() string { return "progress" }

// ReportItem brings the messages about an Item in line with it.
type ReportItem struct {
	onReport
	ID int64 `json:"id"`
}

// Acknowledge reacts to the comment, or else the issue, that asked for a Run.
type Acknowledge struct {
	onReport
	RunID     int64 `json:"run_id"`
	CommentID int64 `json:"comment_id,omitempty"`
	// Inline means that the comment is on a line of a pull request.
	Inline bool `json:"inline,omitempty"`
}

// ReportReview posts a completed Run's review, and its answers in review threads.
type ReportReview struct {
	onReport
	RunID int64 `json:"run_id"`
}

// Remind follows up an Item that still waits: first with its people, and then, if Escalate, in the fallback channel.
type Remind struct {
	onReport
	ItemID   int64 `json:"item_id"`
	Escalate bool  `json:"escalate,omitempty"`
}

// ReportHome brings a Slack user's Home tab up to date.
type ReportHome struct {
	User string `json:"user"`
}

func (ReportHome) queue() string { return "progress" }

// ReportCheck brings a commit's approval check up to date. Own means that Pilotfish opened its pull request.
type ReportCheck struct {
	onReport
	Repo task.Repo `json:"repo"`
	SHA  string    `json:"sha"`
	Own  bool      `json:"own,omitempty"`
}

// Reply posts one comment, once per Key.
type Reply struct {
	onReport
	Key    string    `json:"key"`
	Repo   task.Repo `json:"repo"`
	Thread int       `json:"thread"`
	Text   string    `json:"text"`
	// Minor replies give way to results when GitHub's limits are near.
	Minor bool `json:"minor,omitempty"`
}

func (TakeDelivery) Kind() string   { return "take_delivery" }
func (PublishChange) Kind() string  { return "publish_change" }
func (ApplyDecision) Kind() string  { return "apply_decision" }
func (ReportRun) Kind() string      { return "report_run" }
func (ReportProgress) Kind() string { return "report_progress" }
func (ReportItem) Kind() string     { return "report_item" }
func (Acknowledge) Kind() string    { return "acknowledge" }
func (ReportReview) Kind() string   { return "report_review" }
func (Remind) Kind() string         { return "remind" }
func (ReportHome) Kind() string     { return "report_home" }
func (ReportCheck) Kind() string    { return "report_check" }
func (Reply) Kind() string          { return "reply" }

// retryPolicy lets the wait grow by half, from a fifth of a second to ten minutes.
type retryPolicy struct{}

func (retryPolicy) NextRetry(job *rivertype.JobRow) time.Time {
	return time.Now().Add(min(time.Duration(math.Pow(1.5, float64(min(len(job.Errors), 25))))*200*time.Millisecond, 10*time.Minute))
}

// warnings hides River's routine messages.
type warnings struct{ slog.Handler }

func (w warnings) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && w.Handler.Enabled(ctx, level)
}

func (s *Store) openJobs() (err error) {
	s.jobs, err = river.NewClient(s.driver, &river.Config{
		Queues: map[string]river.QueueConfig{
			"intake": {MaxWorkers: intakeWorkers}, "publish": {MaxWorkers: publishWorkers},
			"report": {MaxWorkers: reportWorkers}, "progress": {MaxWorkers: progressWorkers}, "upkeep": {MaxWorkers: 1},
		},
		ID:                          s.id,
		Workers:                     s.workers,
		SkipUnknownJobCheck:         true,
		FetchCooldown:               2 * time.Millisecond,
		FetchPollInterval:           500 * time.Millisecond,
		JobTimeout:                  jobTimeout,
		RescueStuckJobsAfter:        jobTimeout + time.Minute,
		CompletedJobRetentionPeriod: time.Hour,
		MaxAttempts:                 jobAttempts,
		RetryPolicy:                 retryPolicy{},
		Logger:                      slog.New(warnings{s.log.Handler()}),
	})
	return err
}

// Try is one try at a job.
type Try struct {
	// Number counts from 1. Waiting for a rate limit does not count.
	Number int
	Last   bool
}

// Work names the function that does one kind of job. An error has the job tried again.
func Work[J Job](s *Store, work func(context.Context, J, Try) error) {
	river.AddWorker(s.workers, &worker[J]{store: s, work: work})
}

type worker[J Job] struct {
	river.WorkerDefaults[J]
	store *Store
	work  func(context.Context, J, Try) error
}

func (w *worker[J]) Work(ctx context.Context, job *river.Job[J]) error {
	// The job may have been handed on by now, and its earlier try may not have ended.
	return w.store.exclusive(ctx, fmt.Sprint("job:", job.ID), func(ctx context.Context) error {
		return w.work(ctx, job.Args, Try{Number: job.Attempt, Last: job.Attempt >= job.MaxAttempts})
	})
}

func (*worker[J]) Timeout(job *river.Job[J]) time.Duration {
	if _, publishes := any(job.Args).(PublishChange); publishes {
		return publishTimeout
	}
	return jobTimeout
}

// Every has the leading server enqueue job when it takes the lead, and then at each interval.
// A turn is skipped while the one before has not ended. A failed turn is not tried again: the next one is.
func Every(s *Store, interval time.Duration, job Job) {
	unended := []rivertype.JobState{
		rivertype.JobStateAvailable, rivertype.JobStatePending, rivertype.JobStateRunning, rivertype.JobStateScheduled, rivertype.JobStateRetryable,
	}
	s.jobs.PeriodicJobs().Add(river.NewPeriodicJob(river.PeriodicInterval(interval), func() (river.JobArgs, *river.InsertOpts) {
		return job, &river.InsertOpts{Queue: job.queue(), MaxAttempts: 1, UniqueOpts: river.UniqueOpts{ByArgs: true, ByState: unended}}
	}, &river.PeriodicJobOpts{RunOnStart: true}))
}

// Later, returned from a job, has it run again at that time.
func Later(at time.Time) error { return river.JobSnooze(max(time.Until(at), 100*time.Millisecond)) }

// StartJobs works on jobs until StopJobs.
func (s *Store) StartJobs(ctx context.Context) error {
	if err := s.takeOver(ctx); err != nil {
		return err
	}
	return s.jobs.Start(context.WithoutCancel(ctx))
}

// StopJobs lets running jobs finish until ctx ends, and then cancels them. They run again at the next start.
func (s *Store) StopJobs(ctx context.Context) error {
	if s.jobs.Stop(ctx) == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	return s.jobs.StopAndCancel(ctx)
}

// PendingJobs counts the jobs that are running or due, or will be tried again.
func (q Queries) PendingJobs() (n int64, err error) {
	err = q.db.Table("river_job").Where("state IN ('available', 'running', 'retryable')").Count(&n).Error
	return n, err
}

// Enqueue commits jobs that no change of state goes with.
func (s *Store) Enqueue(ctx context.Context, jobs ...Job) error {
	if len(jobs) == 0 {
		return nil
	}
	return s.Write(ctx, func(tx *Tx) error {
		for _, job := range jobs {
			tx.Enqueue(job)
		}
		return nil
	})
}

// Enqueue adds a job to the transaction. Equal jobs in one transaction are one job.
func (tx *Tx) Enqueue(job Job) { tx.EnqueueAt(job, time.Time{}) }

// EnqueueAt is Enqueue for a job that waits until a given time.
func (tx *Tx) EnqueueAt(job Job, at time.Time) {
	if at.IsZero() && tx.enqueued[job] {
		return
	}
	tx.enqueued[job] = tx.enqueued[job] || at.IsZero()
	tx.jobs = append(tx.jobs, river.InsertManyParams{Args: job, InsertOpts: &river.InsertOpts{Queue: job.queue(), ScheduledAt: at}})
}

func (tx *Tx) insertJobs(ctx context.Context) error {
	if len(tx.jobs) == 0 {
		return nil
	}
	_, err := tx.store.jobs.InsertManyTx(ctx, tx.db.Statement.ConnPool.(*sql.Tx), tx.jobs)
	return err
}
