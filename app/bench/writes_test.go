package bench

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"pilotfish/app/demo/stage"
	"pilotfish/app/fake/fakegithub"
	"pilotfish/app/task"
)

// working is a CLI that makes a tool call each second for a while, and changes one file.
const working = `cat >/dev/null
echo '{"type":"system","subtype":"init","model":"none"}'
for i in $(seq 20); do
  echo '{"type":"assistant","message":{"content":[{"type":"tool_use","id":"t'$i'","name":"Bash","input":{"command":"step '$i'"}}]}}'
  sleep 1
done
echo $$ > changed.txt
echo '{"type":"result","subtype":"success","is_error":false,"result":"Done."}'
`

func (s *site) writes() []fakegithub.Request {
	return slices.DeleteFunc(s.GitHub.Requests(), func(r fakegithub.Request) bool {
		return r.Method == http.MethodGet || strings.HasPrefix(r.Path, "/app/") || strings.HasSuffix(r.Path, "upload-pack")
	})
}

// work has n Runs go at once, and returns when each has its result and has asked for its review.
func (s *site) work(n int) (results time.Duration) {
	server, _ := s.pilotfish("slots: 50, sandbox: none", working)
	s.Connect(server.url)
	var issues []int
	for range n {
		issues = append(issues, s.repo.OpenIssue(stage.Writer, fakegithub.NewIssue{Title: "Work", Body: "@acme-coder go"}).Number)
	}
	began := time.Now()
	await(s.b, "the results", 10*time.Minute, func() bool {
		return !slices.ContainsFunc(issues, func(number int) bool {
			comments := s.repo.Comments(number)
			return len(comments) == 0 || !strings.Contains(comments[0].Body, "opened [pull request")
		})
	})
	results = time.Since(began)
	time.Sleep(2 * time.Second)
	return results
}

func isProgress(r fakegithub.Request) bool { return strings.Contains(string(r.Body), "is working") }

func BenchmarkWrites(b *testing.B) {
	// A short Run shows the writes that every Run makes. Edits of its progress are paced by one function, which is played for half an hour.
	b.Run("HalfAnHour", func(b *testing.B) {
		s := newSite(b)
		s.work(1)
		const queuedAndStarted = 2
		writes := queuedAndStarted + len(slices.DeleteFunc(s.writes(), func(r fakegithub.Request) bool {
			return isProgress(r) || strings.Contains(string(r.Body), "is queued")
		}))
		run, start := new(task.Run), time.Now()
		for elapsed := time.Duration(0); elapsed < 30*time.Minute; elapsed += time.Second {
			if at, booked := run.NextProgress(start.Add(elapsed)); booked && at.Sub(start) < 30*time.Minute {
				writes++
			}
		}
		b.ReportMetric(float64(writes), "writes")
	})
	b.Run("FiftyAtOnce", func(b *testing.B) {
		s := newSite(b)
		b.ReportMetric(s.work(50).Seconds(), "s-to-last-result")
		writes := s.writes()
		b.ReportMetric(float64(len(writes)), "writes")
		count := func(match func(fakegithub.Request) bool) float64 {
			return float64(len(writes) - len(slices.DeleteFunc(slices.Clone(writes), match)))
		}
		b.ReportMetric(count(isProgress), "progress-writes")
		b.ReportMetric(count(func(r fakegithub.Request) bool {
			return r.Status == http.StatusForbidden || r.Status == http.StatusTooManyRequests
		}), "refused")
	})
}
