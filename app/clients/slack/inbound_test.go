package slack_test

import (
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"

	"pilotfish/app/clients/slack"
	"pilotfish/app/demo/fake/fakeslack"
)

const modal = `{"type":"modal","callback_id":"changes","private_metadata":"item-7",
	"title":{"type":"plain_text","text":"Request changes"},"submit":{"type":"plain_text","text":"Send"},
	"blocks":[{"type":"input","block_id":"request","label":{"type":"plain_text","text":"What?"},
		"element":{"type":"plain_text_input","action_id":"text"}}]}`

func TestClickOpensAModalThatIsSubmitted(t *testing.T) {
	a := connect(t, false)
	fake, client, received := a.fake, a.client, a.received
	start := time.Now()
	var late atomic.Int64
	fake.SetClock(func() time.Time { return start.Add(time.Duration(late.Load())) })
	fake.AddUser(fakeslack.User{ID: "U2", TeamID: "T2"})
	ts, err := client.Post(t.Context(), "C1", slack.Message{Blocks: json.RawMessage(card)})
	check(t, err)
	click := func(user string) slack.Interaction {
		check(t, fake.Click(user, fake.Messages()[0], "approve"))
		return <-received
	}
	first, second, outsider := click("U1"), click("U1"), click("U2")
	if first.Kind != slack.Click || first.UserID != "U1" || first.ChannelID != "C1" || first.MessageTS != ts ||
		first.Action != "approve" || first.Value != "abc123" || first.ID == second.ID {
		t.Errorf("clicks %+v and %+v", first, second)
	}
	if first.TeamID != fakeslack.TeamID || outsider.TeamID != "T2" {
		t.Errorf("workspaces %q and %q", first.TeamID, outsider.TeamID)
	}

	check(t, client.OpenView(t.Context(), first.TriggerID, json.RawMessage(modal)))
	late.Store(int64(4 * time.Second))
	for trigger, want := range map[string]string{
		first.TriggerID: "exchanged_trigger_id", second.TriggerID: "expired_trigger_id", "x": "invalid_trigger_id",
	} {
		if err := client.OpenView(t.Context(), trigger, json.RawMessage(modal)); code(err) != want {
			t.Errorf("want %s, got %v", want, err)
		}
	}

	view := fake.Views()[0]
	if fake.Submit("U1", view, nil) == nil || fake.Submit("U2", view, map[string]string{"request": "x"}) == nil {
		t.Error("the modal took an empty answer, or another person's")
	}
	check(t, fake.Submit("U1", view, map[string]string{"request": "a & b = 100%"}))
	if in := <-received; in.Kind != slack.Submit || in.Action != "changes" || in.Value != "item-7" ||
		in.Inputs["request"] != "a & b = 100%" || len(fake.Views()) != 0 {
		t.Errorf("submitted %+v", in)
	}
}

func TestParseInteraction(t *testing.T) {
	for _, payload := range []string{``, `[]`, `null`, `{"type":"view_submission"}`} {
		if in, err := slack.ParseInteraction([]byte(payload)); err == nil {
			t.Errorf("%q gave %+v", payload, in)
		}
	}
	for _, payload := range []string{`{"type":"shortcut"}`, `{"type":"block_actions","actions":[]}`} {
		if in, err := slack.ParseInteraction([]byte(payload)); err != nil || in.Kind != slack.Other {
			t.Errorf("%q gave %+v, %v", payload, in, err)
		}
	}
	const submission = `{"type":"view_submission","trigger_id":"first","user":{"id":"U1"},"team":{"id":"T1"},"view":{"id":"V1"}}`
	first, err := slack.ParseInteraction([]byte(submission))
	check(t, err)
	again, err := slack.ParseInteraction([]byte(strings.Replace(submission, "first", "again", 1)))
	if err != nil || first.ID != again.ID || first.TeamID != "" {
		t.Errorf("got %+v, then %+v, %v", first, again, err)
	}
}

func TestOnlyAFreshUnchangedRequestVerifies(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		body := rapid.SliceOf(rapid.Byte()).Draw(t, "body")
		signed, secret := time.Now(), fakeslack.SigningSecret
		// The verifier goes by the real clock, so the ages keep clear of the limit.
		age := rapid.SampledFrom([]time.Duration{-600, -310, -290, 0, 290, 310, 600}).Draw(t, "age") * time.Second
		if err := slack.Verify(fakeslack.Sign(body, signed.Add(-age)), body, secret); (err == nil) != (age.Abs() <= 5*time.Minute) {
			t.Fatalf("got %v", err)
		}
		header, redated := fakeslack.Sign(body, signed), fakeslack.Sign(body, signed)
		redated.Set("X-Slack-Request-Timestamp", strconv.FormatInt(signed.Unix()+1, 10))
		for i, err := range []error{
			slack.Verify(header, append(body, 'x'), secret),
			slack.Verify(redated, body, secret),
			slack.Verify(http.Header{}, body, secret),
			slack.Verify(header, body, "another"),
			slack.Verify(header, body, ""),
		} {
			if err == nil {
				t.Fatalf("case %d verifies", i)
			}
		}
	})
}
