package bench

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"pilotfish/app/demo/fake/fakegithub"
	"pilotfish/app/demo/stage"
)

// working is a CLI that makes a tool call each second, so many times, and changes one file.
const working = `cat >/dev/null
echo '{"type":"system","subtype":"init","model":"none"}'
for i in $(seq %.0f); do
  echo '{"type":"assistant","message":{"content":[{"type":"tool_use","id":"t'$i'","name":"Bash","input":{"command":"step '$i'"}}]}}'
  sleep 1
done
echo $$ > changed.txt
echo '{"type":"result","subtype":"success","is_error":false,"num_turns":1,"result":"Done."}'
`

func (s *site) writes() []fakegithub.Request {
	return slices.DeleteFunc(s.GitHub.Requests(), func(r fakegithub.Request) bool {
		return r.Method == http.MethodGet || strings.HasPrefix(r.Path, "/app/") || strings.HasSuffix(r.Path, "upload-pack")
	})
}

func (s *site) count(match func(fakegithub.Request) bool) (n float64) {
	for _, r := range s.writes() {
		if match(r) {
			n++
		}
	}
	return n
}

// work has n Runs go at once, and returns when each has its result and has asked for its review.
func (s *site) work(n int, lasting time.Duration) (results time.Duration) {
	server, _ := s.pilotfish("slots: 50", fmt.Sprintf(working, lasting.Seconds()))
	s.Connect(server.url)
	var issues []int
	for range n {
		issues = append(issues, s.repo.OpenIssue(stage.Writer, fakegithub.NewIssue{Title: "Work", Body: "@acme-coder go"}).Number)
	}
	began := time.Now()
	await(s.b, "the results", lasting+10*time.Minute, func() bool {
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
	b.Run("HalfAnHour", func(b *testing.B) {
		s := newSite(b)
		s.work(1, 30*time.Minute)
		b.ReportMetric(float64(len(s.writes())), "writes")
		b.ReportMetric(s.count(isProgress), "progress-writes")
	})
	b.Run("FiftyAtOnce", func(b *testing.B) {
		s := newSite(b)
		b.ReportMetric(s.work(50, 20*time.Second).Seconds(), "s-to-last-result")
		b.ReportMetric(float64(len(s.writes())), "writes")
		b.ReportMetric(s.count(isProgress), "progress-writes")
		b.ReportMetric(s.count(func(r fakegithub.Request) bool {
			return r.Status == http.StatusForbidden || r.Status == http.StatusTooManyRequests
		}), "refused")
	})
}
