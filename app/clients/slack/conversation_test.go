package slack_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"pilotfish/app/clients/slack"
	"pilotfish/app/demo/fake/fakeslack"
)

func TestChannel(t *testing.T) {
	fake, client := workspace(t)
	fake.AddChannel(fakeslack.Channel{ID: "C2", Private: true, Shared: true})
	fake.AddChannel(fakeslack.Channel{ID: "C3", Invited: true})
	for id, want := range map[string]slack.Channel{
		"C1": {}, "C2": {Private: true, Shared: true}, "C3": {Shared: true}, fake.DM("U1"): {Direct: true, Private: true},
	} {
		got, err := client.Channel(t.Context(), id)
		check(t, err)
		same(t, got, want)
	}
}

func TestThread(t *testing.T) {
	fake, client := workspace(t)
	fake.AddUser(fakeslack.User{ID: "U2", TeamID: "T2"})
	parent := fake.Say("U2", "C1", "", "a < b")
	ts, err := client.Post(t.Context(), "C1", slack.Message{Text: "Seen", ThreadTS: parent.TS, Broadcast: true})
	check(t, err)
	check(t, client.WhisperIn(t.Context(), "C1", parent.TS, "U1", "Only you"))
	same(t, []any{fake.Messages()[1].Broadcast, fake.Ephemerals()[0].ThreadTS}, []any{true, parent.TS})
	for i := range 250 {
		fake.Say("U1", "C1", parent.TS, strconv.Itoa(i))
	}
	for limit, want := range map[int]int{150: 150, 1000: 252} {
		posts, err := client.Thread(t.Context(), "C1", parent.TS, limit)
		check(t, err)
		same(t, []any{len(posts), posts[len(posts)-1].Text}, []any{want, strconv.Itoa(want - 3)})
		same(t, posts[:2], []slack.Post{
			{User: "U2", TeamID: "T2", Text: "a < b", TS: parent.TS},
			{User: fakeslack.BotUserID, Text: "Seen", TS: ts, Unvouched: true},
		})
	}
	link, err := client.Permalink(t.Context(), "C1", parent.TS)
	check(t, err)
	same(t, link, "https://slack.example.com/archives/C1/p"+strings.Replace(parent.TS, ".", "", 1))
	_, err = client.Permalink(t.Context(), "C1", "1.2")
	same(t, code(err), "message_not_found")
}

func TestALimitedMethodMakesNoRequestUntilItsTime(t *testing.T) {
	t.Parallel()
	fake, client := workspace(t)
	var calls atomic.Int32
	fake.SetFault(func(fakeslack.Call) fakeslack.Fault {
		return map[int32]fakeslack.Fault{1: {RetryAfter: time.Hour}, 2: {RetryAfter: time.Second}}[calls.Add(1)]
	})
	for range 3 {
		if _, ok := errors.AsType[*slack.RateLimited](client.Whisper(t.Context(), "C1", "U1", "Hi")); !ok || calls.Load() != 1 {
			t.Fatalf("limited %v after %d requests", ok, calls.Load())
		}
	}
	_, err := client.OpenDM(t.Context(), "U1")
	limited, ok := errors.AsType[*slack.RateLimited](err)
	if !ok || calls.Load() != 2 {
		t.Fatalf("another method gave %v", err)
	}
	<-time.After(time.Until(limited.Until))
	_, err = client.OpenDM(t.Context(), "U1")
	check(t, err)
}

func TestAResponseGoesOnlyToSlack(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("another server was called") }))
	defer other.Close()
	own := httptest.NewServer(http.RedirectHandler(other.URL, http.StatusTemporaryRedirect))
	defer own.Close()
	client := slack.New(slack.Options{APIURL: own.URL + "/api"})
	for _, target := range []string{other.URL, "", "://", own.URL + "/moved"} {
		if err := client.Respond(t.Context(), target, "Hi", nil); !slack.Permanent(err) {
			t.Errorf("%q gave %v", target, err)
		}
	}

	a := connect(t, false)
	in := a.after(a.fake.Command("U1", "C1", ""))
	a.fake.SetFault(func(fakeslack.Call) fakeslack.Fault { return fakeslack.Fault{Drop: true} })
	if err := a.client.Respond(t.Context(), in.ResponseURL, "Hi", nil); err == nil || slack.Permanent(err) || strings.Contains(err.Error(), in.ResponseURL) {
		t.Errorf("a lost answer gave %v", err)
	}
}
