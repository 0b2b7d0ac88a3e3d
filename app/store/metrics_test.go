package store

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"pilotfish/app/task"
	"pilotfish/app/test/testenv"
)

// withHistory has that many completed Runs, and then one that is queued.
func withHistory(t testing.TB, url string, runs int) *Store {
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	s, err := Open(t.Context(), Options{URL: url, Dir: t.TempDir(), Log: slog.New(slog.DiscardHandler)})
	check(err)
	t.Cleanup(s.Close)
	check(s.Write(t.Context(), func(tx *Tx) error {
		work := &task.Task{Status: task.Todo}
		check(tx.SaveTask(work))
		check(tx.SaveRun(&task.Run{TaskID: work.ID, State: task.Completed}))
		rows, err := tx.db.Raw("SELECT * FROM runs").Rows()
		check(err)
		names, err := rows.Columns()
		check(err)
		check(rows.Close())
		check(tx.db.Exec(fmt.Sprintf("INSERT INTO runs (%s) WITH RECURSIVE n (i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM n WHERE i < %d) SELECT %[1]s FROM n, runs",
			strings.Join(names[1:], ", "), runs)).Error)
		return tx.SaveRun(&task.Run{TaskID: work.ID, State: task.Queued})
	}))
	if s.postgres() {
		// Autovacuum would have done this long before.
		check(s.writer.Exec("ANALYZE runs").Error)
	}
	return s
}

func BenchmarkQueueAfter100000Runs(b *testing.B) {
	for name, url := range map[string]func(testing.TB) string{"sqlite": func(testing.TB) string { return "" }, "postgres": testenv.Postgres} {
		b.Run(name, func(b *testing.B) {
			s := withHistory(b, url(b), 100_000)
			for b.Loop() {
				if queue, err := s.Queue(b.Context()); err != nil || len(queue.Runs) != 1 || queue.Runs[task.Queued] != 1 || queue.Oldest.IsZero() {
					b.Fatal(queue, err)
				}
			}
		})
	}
}
