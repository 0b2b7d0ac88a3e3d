package bench

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"testing"
	"time"

	"pilotfish/agents/trace"
	"pilotfish/app/store"
	"pilotfish/app/task"
)

// history is a SQLite store with ended Runs, a queue a hundredth as long, and one Run with a Trace half as long.
type history struct {
	*store.Store
	traced *task.Run
	// perEvent is what storing that Trace cost.
	perEvent time.Duration
}

func newHistory(b *testing.B, runs int) history {
	ctx := context.Background()
	s, err := store.Open(ctx, store.Options{Dir: b.TempDir(), Log: slog.New(slog.DiscardHandler)})
	check(b, err)
	b.Cleanup(s.Close)
	h := history{Store: s}
	for from := 0; from < runs+runs/100; from += 500 {
		check(b, s.Write(ctx, func(tx *store.Tx) error {
			for i := from; i < min(from+500, runs+runs/100); i++ {
				t := &task.Task{Kind: task.KindIssue, Status: task.Done, Repo: task.Repo{RepoID: int64(i%20 + 1)}, IssueID: int64(i + 1), Title: "Some work"}
				h.traced = &task.Run{
					RepoID: t.RepoID, Agent: fmt.Sprint("agent-", i%3), State: task.Completed, Key: fmt.Sprint("comment:", i), Trigger: task.ByMention,
					Requester: task.Person{Login: fmt.Sprint("writer-", i%50), UserID: int64(i % 50)}, CreatedAt: store.Now().AddDate(0, 0, -1),
				}
				if i >= runs {
					t.Status, h.traced.State, h.traced.Ready = task.Todo, task.Queued, true
				}
				if err := tx.SaveTask(t); err != nil {
					return err
				}
				h.traced.TaskID = t.ID
				if _, err := tx.Once(h.traced.Key); err != nil {
					return err
				}
				if err := tx.SaveRun(h.traced); err != nil {
					return err
				}
			}
			return nil
		}))
	}
	began := time.Now()
	for h.traced.Digest.Seq < runs/2 {
		var batch []trace.Event
		for range 50 {
			event := trace.Event{Seq: h.traced.Digest.Seq + 1, Kind: trace.KindTool, Tool: &trace.Tool{ID: fmt.Sprint(h.traced.Digest.Seq), Name: "Bash", State: trace.Succeeded}}
			h.traced.Digest.Add(event)
			batch = append(batch, event)
		}
		check(b, s.Write(ctx, func(tx *store.Tx) error {
			return errors.Join(tx.AppendTrace(h.traced, batch), tx.SaveRun(h.traced))
		}))
	}
	h.perEvent = time.Since(began) / time.Duration(runs/2)
	return h
}

func failure[T any](_ T, err error) error { return err }

// queries are those that each step makes.
var queries = map[string]func(h history, q store.Queries) error{
	"claim": func(_ history, q store.Queries) error {
		return errors.Join(failure(q.QueueHeads()), failure(q.LeasedRuns()), failure(q.Computers()), failure(q.Spends(store.Day(store.Now()))))
	},
	"intake": func(h history, q store.Queries) error {
		return errors.Join(failure(q.Seen("comment:new")), failure(q.Tallied("asked:1", time.Hour)), failure(q.TaskFor(1, task.Subject{IssueID: 77})),
			failure(q.Snapshot(&task.Task{ID: 77})), failure(q.LastRunOf(77, "agent-1")))
	},
	"tasks-page": func(_ history, q store.Queries) error {
		page := store.Page{Limit: 50}
		return errors.Join(failure(q.Repos()), failure(q.Tasks(store.TaskFilter{Page: page, RepoIDs: []int64{1, 2, 3}})),
			failure(q.Tasks(store.TaskFilter{Page: page, RepoIDs: []int64{1}, Status: task.Done, Agent: "agent-1"})),
			failure(q.Tasks(store.TaskFilter{Page: page, RepoIDs: []int64{1}, Status: task.InReview})))
	},
	"inbox-and-agents": func(_ history, q store.Queries) error {
		return errors.Join(failure(q.Inbox("writer-7", 200)), failure(q.UnderWay("somebody", 50)), failure(q.RecentRuns("agent-1", 100)))
	},
	"run-page": func(h history, q store.Queries) error {
		return errors.Join(failure(q.Run(h.traced.ID)), failure(q.Trace(h.traced, h.traced.Digest.Seq-200, 200)))
	},
}

// BenchmarkScale compares 100,000 Runs with 10,000.
func BenchmarkScale(b *testing.B) {
	small, large := newHistory(b, 10_000), newHistory(b, 100_000)
	for _, name := range slices.Sorted(maps.Keys(queries)) {
		var took [2][]float64
		for range 101 {
			for i, h := range []history{small, large} {
				began := time.Now()
				check(b, queries[name](h, h.Read(context.Background())))
				took[i] = append(took[i], time.Since(began).Seconds()*1000)
			}
		}
		b.ReportMetric(middle(took[1]), name+"-ms")
		b.ReportMetric(middle(took[1])/middle(took[0]), name+"-x")
	}
	b.ReportMetric(float64(large.perEvent)/float64(small.perEvent), "per-event-x")
}
