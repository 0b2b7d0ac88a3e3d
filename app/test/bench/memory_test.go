package bench

import (
	"testing"
	"time"

	"pilotfish/app/demo/fake/fakegithub"
	"pilotfish/app/demo/stage"
)

// streaming is a CLI that says something every second, until the server is gone.
const streaming = `cat >/dev/null
echo '{"type":"system","subtype":"init","model":"none"}'
while echo '{"type":"assistant","message":{"content":[{"type":"text","text":"'$(printf %0500d 0)'"}]}}'; do sleep 1; done
`

func BenchmarkMemory(b *testing.B) {
	s := newSite(b)
	probot := s.probot()
	server, data := s.pilotfish("slots: 200", streaming)
	s.Connect(server.url)
	time.Sleep(10 * time.Second)
	idle := server.megabytes("VmRSS")
	b.ReportMetric(idle, "idle-MB")
	b.ReportMetric(probot.megabytes("VmRSS"), "probot-idle-MB")
	b.ReportMetric(idle/probot.megabytes("VmRSS"), "idle-x-probot")
	b.ReportMetric(server.megabytes("RssAnon"), "idle-anon-MB")
	b.ReportMetric(probot.megabytes("RssAnon"), "probot-idle-anon-MB")
	for range 200 {
		s.repo.OpenIssue(stage.Writer, fakegithub.NewIssue{Title: "Stream", Body: "@acme-coder go"})
	}
	await(b, "200 Runs", 5*time.Minute, func() bool { return s.rows(data, "(SELECT DISTINCT run_id FROM trace_events)") == 200 })
	time.Sleep(20 * time.Second)
	b.ReportMetric(server.megabytes("VmHWM"), "peak-MB-200-runs")
	if running := s.rows(data, "runs WHERE state = 'running'"); running != 200 {
		b.Fatalf("only %.0f Runs were streaming", running)
	}
}
