package handlers_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"pilotfish/app/demo/fake/fakeslack"
)

const slackPath = "/webhooks/slack/interactions"

var clickBody = url.Values{"payload": {`{"type":"block_actions","user":{"id":"U1","team_id":"T0000000001"},
	"actions":[{"type":"button","action_id":"approve","action_ts":"1.2","value":"1"}]}`}}.Encode()

func (s site) click(what string, age time.Duration, want int) {
	s.Helper()
	s.post(what, slackPath, fakeslack.Sign([]byte(clickBody), time.Now().Add(-age)), strings.NewReader(clickBody), want)
}

func TestSlackSignature(t *testing.T) {
	s := newSite(t)
	s.click("stale", 6*time.Minute, 401)
	s.click("from the future", -10*time.Minute, 401)
	s.post("unsigned", slackPath, http.Header{}, strings.NewReader(clickBody), 401)
	s.post("altered", slackPath, fakeslack.Sign([]byte(clickBody), time.Now()), strings.NewReader(clickBody+"&a"), 401)
	s.post("no payload", slackPath, fakeslack.Sign([]byte("a=b"), time.Now()), strings.NewReader("a=b"), 400)
	s.post("too large", slackPath, http.Header{}, strings.NewReader(strings.Repeat("a", 1<<20+1)), 413)
	s.wantJobs(0)
	s.click("fresh", 0, 200)
	s.click("replayed", time.Minute, 200)
	s.wantJobs(1)
}
