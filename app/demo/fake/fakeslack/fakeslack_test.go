package fakeslack_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"pilotfish/app/demo/fake/fakeslack"
)

const (
	plain   = `{"type":"plain_text","text":"a"}`
	button  = `{"type":"button","text":` + plain + `}`
	option  = `{"text":` + plain + `,"value":"a"}`
	input   = `[{"type":"input","label":` + plain + `,"element":`
	divider = `{"type":"divider"}`
)

func TestEachLimitHoldsExactly(t *testing.T) {
	in := func(surface fakeslack.Surface) func(json.RawMessage) error {
		return func(raw json.RawMessage) error { return fakeslack.ValidateBlocks(raw, surface) }
	}
	message := in(fakeslack.InMessage)
	for _, c := range []struct {
		validate     func(json.RawMessage) error
		format, unit string
		limit        int
	}{
		{message, `[%s]`, divider + ",", 50},
		{in(fakeslack.InModal), `[%s]`, divider + ",", 100},
		{in(fakeslack.InHome), `[%s]`, divider + ",", 100},
		{message, `[{"type":"section","text":{"type":"mrkdwn","text":"%s"}}]`, "é", 3000},
		{message, `[{"type":"section","fields":[{"type":"mrkdwn","text":"%s"}]}]`, "é", 2000},
		{message, `[{"type":"section","fields":[%s]}]`, plain + ",", 10},
		{message, `[{"type":"header","text":{"type":"plain_text","text":"%s"}}]`, "é", 150},
		{message, `[{"type":"actions","elements":[{"type":"button","text":{"type":"plain_text","text":"%s"}}]}]`, "é", 75},
		{message, `[{"type":"actions","elements":[{"type":"button","text":` + plain + `,"value":"%s"}]}]`, "é", 2000},
		{message, `[{"type":"actions","elements":[%s]}]`, button + ",", 25},
		{message, `[{"type":"context","elements":[%s]}]`, plain + ",", 10},
		{message, `[{"type":"divider","block_id":"%s"}]`, "é", 255},
		{message, `[{"type":"markdown","text":"a"},{"type":"markdown","text":"%s"}]`, "é", 11999},
		{message, input + `{"type":"static_select","options":[%s]}}]`, option + ",", 100},
		{message, input + `{"type":"static_select","options":[{"value":"a","text":{"type":"plain_text","text":"%s"}}]}}]`, "é", 75},
		{message, input + `{"type":"plain_text_input","max_length":9,"initial_value":"%s"}}]`, "é", 9},
		{message, input + `{"type":"plain_text_input"},"hint":{"type":"plain_text","text":"%s"}}]`, "é", 2000},
		{message, `[{"type":"context","elements":[{"type":"image","image_url":"https://example.com","alt_text":"%s"}]}]`, "é", 2000},
		{message, `[{"type":"actions","elements":[{"type":"button","text":` + plain + `,"url":"https://%s"}]}]`, "a", 2992},
		{fakeslack.ValidateView, `{"type":"modal","blocks":[],"title":{"type":"plain_text","text":"%s"}}`, "é", 24},
		{fakeslack.ValidateView, `{"type":"modal","blocks":[],"title":` + plain + `,"private_metadata":"%s"}`, "é", 3000},
	} {
		with := func(n int) error {
			return c.validate(fmt.Appendf(nil, c.format, strings.TrimSuffix(strings.Repeat(c.unit, n), ",")))
		}
		if at, past := with(c.limit), with(c.limit+1); at != nil || past == nil {
			t.Errorf("%s: at the limit %v, past it %v", c.format, at, past)
		}
	}
}

func TestMalformedBlocksAreRefused(t *testing.T) {
	for blocks, want := range map[string]string{
		`{}`:                                "invalid_blocks_format",
		`[{"type":"table-ish"}]`:            "properties/type",
		`[{"type":"divider","colour":"a"}]`: "colour",
		`[{"type":"section"}]`:              `missing properties: ["fields"]`,
		`[{"type":"header"}]`:               `missing properties: ["text"]`,
		`[{"type":"markdown","text":"a"}]`:  "properties/type",
		`[{"type":"section","text":{"type":"mrkdwn","text":""}}]`:               "minLength",
		`[{"type":"divider","block_id":"a"},{"type":"divider","block_id":"a"}]`: "already exists",

		input + `{"type":"number_input"}}]`:                                                                                 "is_decimal_allowed",
		input + `{"type":"number_input","is_decimal_allowed":false,"initial_value":"1.5"}}]`:                                "does not take the number",
		input + `{"type":"static_select","options":[` + option + `],"initial_option":{"value":"b","text":` + plain + `}}}]`: "one of the options",
	} {
		if err := fakeslack.ValidateBlocks([]byte(blocks), fakeslack.InModal); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", blocks, err)
		}
	}
}

func TestPings(t *testing.T) {
	for raw, want := range map[string][]string{
		`"<!here> @here"`: {"<!here>"},
		`[{"text":{"type":"mrkdwn","text":"<@U1> @here a@b"}}]`:                   {"<@U1>", "@here"},
		`{"type":"mrkdwn","text":"<!channel> @here &lt;@U1&gt;","verbatim":true}`: {"<!channel>"},
		`{"type":"plain_text","text":"<!channel>"}`:                               nil,
	} {
		if got := fakeslack.Pings([]byte(raw)); !slices.Equal(got, want) {
			t.Errorf("Pings(%s) = %q", raw, got)
		}
	}
}

func TestEventsGoOutSignedAndRetriesAreMarked(t *testing.T) {
	headers := make(chan http.Header, 3)
	app := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { headers <- r.Header }))
	defer app.Close()
	fake := fakeslack.New()
	defer fake.Close()
	fake.AddUser(fakeslack.User{ID: "U1"})
	fake.Connect(app.URL)
	if err := errors.Join(fake.OpenHome("U1"), fake.Retry(fake.LastEvent()), fake.Retry(fake.LastEvent())); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"", "1", "2"} {
		if h := <-headers; h.Get("X-Slack-Retry-Num") != want || h.Get("X-Slack-Signature") == "" || h.Get("Content-Type") != "application/json" {
			t.Errorf("retry %q has %v", want, h)
		}
	}
}

func TestAClickNeedsAPromptOK(t *testing.T) {
	release := make(chan struct{})
	app := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/late") {
			<-release
		}
		w.WriteHeader(http.StatusAccepted)
	}))
	defer app.Close()
	defer close(release)
	fake := fakeslack.New()
	defer fake.Close()
	fake.AddUser(fakeslack.User{ID: "U1"})
	fake.AddChannel(fakeslack.Channel{ID: "C1"})
	message := fake.AddMessage(fakeslack.Message{
		Channel: "C1", Blocks: []byte(`[{"type":"actions","elements":[{"type":"button","action_id":"go","text":` + plain + `}]}]`),
	})
	for path, want := range map[string]string{"/late": "within 3s", "": "202"} {
		fake.Connect(app.URL + path)
		if err := fake.Click("U1", message, "go"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", path, err)
		}
	}
}
