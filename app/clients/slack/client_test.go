package slack_test

import (
	"encoding/json"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"pilotfish/app/clients/slack"
	"pilotfish/app/demo/fake/fakeslack"
)

const card = `[{"type":"section","text":{"type":"mrkdwn","text":"Review <https://example.com|this> &amp; that","verbatim":true}},
	{"type":"actions","elements":[{"type":"button","action_id":"approve","value":"abc123","text":{"type":"plain_text","text":"Approve"}}]}]`

func workspace(t *testing.T) (*fakeslack.Server, *slack.Client) {
	fake := fakeslack.New()
	t.Cleanup(fake.Close)
	fake.AddUser(fakeslack.User{ID: "U1", Name: "octocat"})
	fake.AddChannel(fakeslack.Channel{ID: "C1"})
	return fake, slack.New(slack.Options{BotToken: fakeslack.BotToken, APIURL: fake.APIURL()})
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func code(err error) string {
	if refused, ok := errors.AsType[*slack.Refused](err); ok {
		return refused.Code
	}
	return ""
}

func TestPostUpdateAndWhisper(t *testing.T) {
	fake, client := workspace(t)
	changed := fake.Changed()
	dm, err := client.OpenDM(t.Context(), "U1")
	check(t, err)
	ts, err := client.Post(t.Context(), dm, slack.Message{Key: "k", Text: "Review", Blocks: json.RawMessage(card)})
	check(t, err)
	<-changed
	if m := fake.Messages()[0]; m.To != "U1" || m.Unfurls || m.Plain() != "Review this (https://example.com) & that\n[Approve]" {
		t.Errorf("posted %+v, shown as %q", m, m.Plain())
	}
	if err := client.Update(t.Context(), "U1", ts, slack.Message{Text: "Approved"}); code(err) != "channel_not_found" {
		t.Errorf("an update by user ID gave %v", err)
	}
	check(t, client.Update(t.Context(), dm, ts, slack.Message{Text: "Approved"}))
	if m := fake.Messages()[0]; m.Plain() != "Approved" || len(m.Buttons()) != 0 || m.Edits != 1 {
		t.Errorf("updated to %+v", m)
	}
	check(t, client.Whisper(t.Context(), "C1", "U1", "Only you"))
	if m := fake.Ephemerals()[0]; m.To != "U1" || m.Text != "Only you" || len(fake.Messages()) != 1 {
		t.Errorf("whispered %+v", m)
	}
}

func TestFindRecoversALostReply(t *testing.T) {
	fake, client := workspace(t)
	fake.AddChannel(fakeslack.Channel{ID: "G1", Private: true})
	dm, err := client.OpenDM(t.Context(), "U1")
	check(t, err)
	parent := fake.AddMessage(fakeslack.Message{Channel: "C1", User: "U1", Text: "Thread"})
	fake.SetFault(func(call fakeslack.Call) fakeslack.Fault {
		return fakeslack.Fault{After: true, Drop: call.Method == "chat.postMessage"}
	})
	// Our clock is a minute ahead of Slack's.
	since := time.Now().Add(time.Minute)
	for _, place := range []struct{ channel, thread string }{{"C1", ""}, {"C1", parent.TS}, {"G1", ""}, {dm, ""}} {
		// Another app's copies of the key fill several pages on both sides of ours.
		copies := func() {
			for range 120 {
				fake.AddMessage(fakeslack.Message{Channel: place.channel, ThreadTS: place.thread, BotID: "B2", Metadata: fakeslack.Metadata{
					EventType: "pilotfish_message", EventPayload: json.RawMessage(`{"key":"k"}`),
				}})
			}
		}
		copies()
		if _, err := client.Post(t.Context(), place.channel, slack.Message{Key: "k", Text: "Hi", ThreadTS: place.thread}); err == nil || slack.Permanent(err) {
			t.Fatalf("a lost reply gave %v", err)
		}
		posted := fake.Messages()[len(fake.Messages())-1]
		copies()
		for key, want := range map[string]string{"k": posted.TS, "other": ""} {
			if ts, err := client.Find(t.Context(), place.channel, place.thread, key, since); ts != want || err != nil {
				t.Errorf("%v: Find(%q) = %q, %v; want %q", place, key, ts, err, want)
			}
		}
	}
	if ts, err := client.Find(t.Context(), "C1", "", "k", since.Add(time.Hour)); ts != "" || err != nil {
		t.Errorf("found %q from before since: %v", ts, err)
	}
}

func TestIdentityIsKeptOnceKnown(t *testing.T) {
	fake, client := workspace(t)
	var calls atomic.Int32
	fake.SetFault(func(fakeslack.Call) fakeslack.Fault { return fakeslack.Fault{Drop: calls.Add(1) != 2} })
	if _, err := client.Identity(t.Context()); err == nil {
		t.Fatal("no error for a lost reply")
	}
	for range 2 {
		identity, err := client.Identity(t.Context())
		if err != nil || identity != (slack.Identity{TeamID: fakeslack.TeamID, UserID: fakeslack.BotUserID, BotID: fakeslack.BotID}) {
			t.Errorf("got %+v, %v", identity, err)
		}
	}
}

func TestFaultsThatPass(t *testing.T) {
	fake, _ := workspace(t)
	for fault, wait := range map[fakeslack.Fault]time.Duration{
		{RetryAfter: time.Hour}: time.Hour, {Status: 429}: time.Minute, {Code: "ratelimited"}: time.Minute,
		{Status: 503}: 0, {Code: "fatal_error"}: 0, {Drop: true}: 0,
	} {
		fake.SetFault(func(fakeslack.Call) fakeslack.Fault { return fault })
		client, start := slack.New(slack.Options{BotToken: fakeslack.BotToken, APIURL: fake.APIURL()}), time.Now()
		_, err := client.Post(t.Context(), "C1", slack.Message{Text: "Hi"})
		limited, ok := errors.AsType[*slack.RateLimited](err)
		if err == nil || slack.Permanent(err) || ok != (wait > 0) || ok && limited.Until.Before(start.Add(wait)) {
			t.Errorf("%+v gave %v", fault, err)
		}
	}
	if len(fake.Messages()) != 0 {
		t.Errorf("posted %v", fake.Messages())
	}
}

func TestRefusalsNameTheFix(t *testing.T) {
	fake, client := workspace(t)
	fake.AddUser(fakeslack.User{ID: "U2", Deactivated: true})
	fake.AddChannel(fakeslack.Channel{ID: "C2", BotAbsent: true})
	fake.AddChannel(fakeslack.Channel{ID: "C3", Archived: true})
	fake.AddChannel(fakeslack.Channel{ID: "C4", Members: []string{"U2"}})
	theirs := fake.AddMessage(fakeslack.Message{Channel: "C1", User: "U1", Text: "Mine"})
	errorOf := func(_ string, err error) error { return err }
	post := func(channel, blocks string) error {
		return errorOf(client.Post(t.Context(), channel, slack.Message{Text: "Hi", Blocks: json.RawMessage(blocks)}))
	}
	stranger := slack.New(slack.Options{BotToken: "wrong", APIURL: fake.APIURL()})
	for _, c := range []struct {
		err        error
		code, says string
	}{
		{post("C2", ""), "not_in_channel", "/invite"},
		{post("C3", ""), "is_archived", "slack.channel"},
		{post("C9", ""), "channel_not_found", "slack.channel"},
		{errorOf(client.OpenDM(t.Context(), "U2")), "user_disabled", "people"},
		{errorOf(client.OpenDM(t.Context(), "U9")), "user_not_found", "people"},
		{client.Whisper(t.Context(), "C4", "U1", "Hi"), "user_not_in_channel", "join"},
		{errorOf(stranger.OpenDM(t.Context(), "U1")), "invalid_auth", "slack.bot_token"},
		// The library's own types would have dropped the unknown field.
		{post("C1", `[{"type":"divider","color":"red"}]`), "invalid_blocks", "color"},
		{post("C1", `[{`), "invalid_blocks_format", "format"},
		{client.Update(t.Context(), "C1", theirs.TS, slack.Message{Text: "Hi"}), "cant_update_message", "new one"},
		{client.Update(t.Context(), "C1", "1.2", slack.Message{Text: "Hi"}), "message_not_found", "new one"},
	} {
		if code(c.err) != c.code || slack.Permanent(c.err) == (c.code == "invalid_auth") || !strings.Contains(c.err.Error(), c.says) {
			t.Errorf("want %s, got %v", c.code, c.err)
		}
	}
	ts, err := client.Post(t.Context(), "C1", slack.Message{Text: "Hi"})
	check(t, err)
	if err := client.Update(t.Context(), "C1", ts, slack.Message{Text: strings.Repeat("a", 4001)}); code(err) != "msg_too_long" || !strings.Contains(err.Error(), ts+" in C1") {
		t.Errorf("a long update gave %v", err)
	}
	fake.SetScopes("im:write")
	if err := post("C1", ""); code(err) != "missing_scope" || !strings.Contains(err.Error(), "(chat:write)") {
		t.Errorf("a missing scope gave %v", err)
	}
}
