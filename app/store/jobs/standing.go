package jobs

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"
)

// Standing is how far the jobs with the same arguments have come.
type Standing struct {
	// Pending means that one has not ended, and Running that a server is at it now.
	Pending, Running bool
	// Trouble is the last error of one that is Pending.
	Trouble string
}

// StandingOf looks through the newest thousand unended jobs of a kind.
func StandingOf[J interface {
	Job
	comparable
}](ctx context.Context, q *Queue, job J) (s Standing, err error) {
	found, err := q.client.JobList(ctx, river.NewJobListParams().Kinds(job.Kind()).OrderBy(river.JobListOrderByID, river.SortOrderDesc).First(1000).
		States(rivertype.JobStateAvailable, rivertype.JobStateRunning, rivertype.JobStateRetryable, rivertype.JobStateScheduled))
	if err != nil {
		return s, fmt.Errorf("listing the jobs %s: %w", job.Kind(), err)
	}
	for _, row := range found.Jobs {
		var args J
		if json.Unmarshal(row.EncodedArgs, &args) != nil || args != job {
			continue
		}
		s.Pending, s.Running = true, s.Running || row.State == rivertype.JobStateRunning
		if n := len(row.Errors); n > 0 {
			s.Trouble = row.Errors[n-1].Error
		}
	}
	return s, nil
}
