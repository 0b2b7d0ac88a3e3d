package fakegithub_test

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"pilotfish/app/demo/fake/fakegithub"
)

const (
	comments  = "/repos/acme/app/issues/1/comments"
	reactions = "/repos/acme/app/issues/1/reactions"
	hello     = `{"body":"Hello"}`
	eyes      = `{"content":"eyes"}`
)

func TestAppAuthentication(t *testing.T) {
	w := setUp(t)
	good := w.jwt(w.AppID, -time.Minute, 5*time.Minute)
	w.expect(200, good, "GET", "/app", "")
	w.expect(404, w.jwt(w.AppID+1, -time.Minute, 5*time.Minute), "GET", "/app", "")
	for _, bad := range []string{
		"", w.token(""), good[:len(good)-8] + "AAAAAAAA",
		w.jwt(w.AppID, -time.Hour, -time.Minute), w.jwt(w.AppID, -time.Minute, time.Hour), w.jwt(w.AppID, 5*time.Minute, 9*time.Minute),
	} {
		w.expect(401, bad, "GET", "/app", "")
	}
	w.expect(401, good, "GET", "/repos/acme/app", "")
	w.expect(401, good, "GET", "/users/octocat", "")
}

func TestTokensAreNarrowedAndEnd(t *testing.T) {
	w := setUp(t)
	must(w.AddRepo(fakegithub.RepoOptions{Name: "acme/lib", Private: true}))
	narrow := w.token(`{"repositories":["app"],"permissions":{"issues":"read"}}`)
	if !strings.HasPrefix(narrow, "ghs_12345_") || strings.Count(narrow, ".") != 2 || len(narrow) < 200 {
		t.Errorf("token is %s", narrow)
	}
	w.expect(200, narrow, "GET", comments, "")
	w.expect(403, narrow, "POST", comments, hello)
	w.expect(403, narrow, "GET", "/repos/acme/app/branches/main", "")
	w.expect(404, narrow, "GET", "/repos/acme/lib", "")

	w.Advance(time.Hour)
	w.expect(401, narrow, "GET", comments, "")
}

func TestBadBodies(t *testing.T) {
	w := setUp(t)
	token := w.token("")
	w.expect(400, token, "POST", comments, `{"body":`)
	w.expect(422, token, "POST", comments, `{"body":7}`)
	w.expect(422, token, "POST", comments, `{}`)
	w.expect(422, token, "POST", reactions, `{"content":"wave"}`)
	equal(t, w.events(), "")
}

func TestPaging(t *testing.T) {
	w := setUp(t)
	for i := range 101 {
		w.repo.Comment("octocat", 1, strconv.Itoa(i))
	}
	token := w.token("")
	for query, want := range map[string]struct {
		count int
		link  string
	}{
		"":               {30, `page=4>; rel="last"`},
		"?per_page=1000": {100, `page=2&per_page=1000>; rel="next"`},
		"?page=4":        {11, `page=3>; rel="prev"`},
		"?page=9":        {0, `page=1>; rel="first"`},
	} {
		header, body := w.expect(200, token, "GET", comments+query, "")
		equal(t, strings.Count(body, `"issue_url"`), want.count)
		contains(t, header.Get("Link"), want.link)
		equal(t, strings.Contains(header.Get("Link"), "next"), want.count >= 30)
	}
}

func TestContentLimits(t *testing.T) {
	w := setUp(t)
	token := w.token("")
	w.expect(201, token, "POST", reactions, eyes)
	for n := 1; n < 500; n++ {
		if n == 80 {
			_, body := w.expect(403, token, "POST", comments, hello)
			contains(t, body, "secondary rate limit")
		}
		if n%80 == 0 {
			w.Advance(time.Minute)
		}
		w.expect(200, token, "POST", reactions, eyes)
	}
	w.Advance(time.Minute)
	w.expect(200, token, "GET", comments, "")
	header, _ := w.expect(403, token, "POST", comments, hello)
	w.Advance(must(time.ParseDuration(header.Get("Retry-After") + "s")))
	w.expect(201, w.token(""), "POST", comments, hello)
}

func TestFaultsComeBeforeOrAfterTheEffect(t *testing.T) {
	w := setUp(t)
	token := w.token("")
	w.SetFault(fakegithub.Once("POST", comments, fakegithub.Fault{Status: 502}))
	w.expect(502, token, "POST", comments, hello)
	equal(t, len(w.repo.Comments(1)), 0)

	w.SetFault(fakegithub.Once("POST", comments, fakegithub.Fault{Status: 500, After: true}))
	w.expect(500, token, "POST", comments, hello)
	equal(t, len(w.repo.Comments(1)), 1)

	w.SetFault(fakegithub.Once("POST", comments, fakegithub.Fault{Lose: true}))
	if reply, err := w.send(token, "POST", comments, hello); err == nil {
		_ = reply.Body.Close()
		t.Errorf("a lost reply arrived as %d", reply.StatusCode)
	}
	w.expect(201, token, "POST", comments, hello)
	equal(t, len(w.repo.Comments(1)), 2)

	for i, status := range []int{201, 502, 500, 0, 201} {
		equal(t, w.Requests()[i].Status, status)
	}
}
