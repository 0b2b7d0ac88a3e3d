package slack_test

import (
	"encoding/json"
	"errors"
	"net/url"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"pilotfish/app/clients/slack"
	"pilotfish/app/demo/fake/fakeslack"
)

const launch = `{"type":"modal","callback_id":"run","private_metadata":"C1",
	"title":{"type":"plain_text","text":"Run"},"submit":{"type":"plain_text","text":"Start"},"blocks":[
	{"type":"input","block_id":"agent","dispatch_action":true,"label":{"type":"plain_text","text":"Agent"},
		"element":{"type":"static_select","action_id":"pick","options":[{"value":"coder","text":{"type":"plain_text","text":"Coder"}}]}},
	{"type":"input","block_id":"request","label":{"type":"plain_text","text":"What?"},"element":{"type":"plain_text_input","action_id":"text"}},
	{"type":"input","block_id":"count","label":{"type":"plain_text","text":"How many?"},"hint":{"type":"plain_text","text":"Few"},
		"element":{"type":"number_input","action_id":"n","is_decimal_allowed":false,"initial_value":"2","max_value":"9"}},
	{"type":"actions","elements":[{"type":"button","action_id":"help","text":{"type":"plain_text","text":"Help"}}]}]}`

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestACommandOpensAForm(t *testing.T) {
	overBoth(t, func(t *testing.T, a app) {
		in := a.after(a.fake.Command("U1", "C1", "run a<b & c"))
		same(t, []string{string(in.Kind), in.Action, in.Text, in.ChannelID, in.TeamID}, []string{"command", "/pilotfish", "run a<b & c", "C1", fakeslack.TeamID})
		check(t, a.client.OpenView(t.Context(), in.TriggerID, json.RawMessage(launch)))
		view := a.fake.Views()[0]
		check(t, a.fake.Fill("U1", view, map[string]string{"request": "bad"}))

		in = a.after(a.fake.Select("U1", view, "pick", "coder"))
		same(t, []string{string(in.Kind), in.Action, in.Value, in.ViewID, in.Metadata}, []string{"select", "pick", "coder", view.ID, "C1"})
		same(t, in.Inputs, map[string]string{"agent": "coder", "request": "bad", "count": "2"})
		var stored slack.Interaction
		text, err := json.Marshal(in)
		check(t, errors.Join(err, json.Unmarshal(text, &stored)))
		same(t, stored, in)

		check(t, a.client.UpdateView(t.Context(), in.ViewID, json.RawMessage(strings.Replace(launch, `"count"`, `"size"`, 1))))
		in = a.after(a.fake.Click("U1", view, "help"))
		same(t, []string{string(in.Kind), in.ViewID, in.ResponseURL}, []string{"click", view.ID, ""})
		for _, inputs := range []map[string]string{{"size": "1.5"}, {"size": "10"}, {"agent": "nobody"}, {"count": "1"}} {
			if a.fake.Submit("U1", view, inputs) == nil || len(a.received) > 0 {
				t.Errorf("the form took %v", inputs)
			}
		}
		same[error](t, a.fake.Submit("U1", view, nil), fakeslack.FieldErrors{"request": "Say more"})
		<-a.received
		in = a.after(a.fake.Submit("U1", view, map[string]string{"request": "good", "size": "7"}))
		same(t, in.Inputs, map[string]string{"agent": "coder", "request": "good", "size": "7"})
		same(t, code(a.client.UpdateView(t.Context(), view.ID, json.RawMessage(launch))), "not_found")
	})
}

func TestWhatPeopleSay(t *testing.T) {
	overBoth(t, func(t *testing.T, a app) {
		dm := a.fake.DM("U1")
		m := a.fake.Say("U1", dm, "", "@pilotfish is a<b in https://example.com/?a=1&b=2")
		first := a.after(m.Err)
		same(t, first, slack.Interaction{
			Kind: slack.Said, ID: "said:" + dm + ":" + m.TS, TeamID: fakeslack.TeamID, UserID: "U1",
			ChannelID: dm, MessageTS: m.TS, Direct: true, Text: "is a<b in https://example.com/?a=1&b=2",
		})
		same(t, a.after(nil), first)
		same(t, a.after(a.fake.Retry(a.fake.LastEvent())), first)

		a.fake.AddUser(fakeslack.User{ID: "U2", TeamID: "T2"})
		a.fake.AddChannel(fakeslack.Channel{ID: "C2", Shared: true})
		parent := a.fake.Say("U1", "C2", "", "It breaks & burns")
		in := a.after(a.fake.Say("U2", "C2", parent.TS, "so "+fakeslack.Mention+" why?").Err)
		same(t, []any{in.TeamID, in.ThreadTS, in.Text, in.Direct}, []any{"T2", parent.TS, "so why?", false})
		if a.fake.Command("U2", "C2", "inbox") == nil || a.fake.Shortcut("U2", parent, slack.MakeTask) == nil || a.fake.OpenHome("U2") == nil {
			t.Error("an outsider was offered what only members have")
		}
		in = a.after(a.fake.Shortcut("U1", parent, slack.MakeTask))
		same(t, []string{string(in.Kind), in.Action, in.ChannelID, in.MessageTS, in.Text}, []string{"shortcut", "make_task", "C2", parent.TS, "It breaks & burns"})
	})
}

func TestHomeAndResponses(t *testing.T) {
	overBoth(t, func(t *testing.T, a app) {
		in := a.after(a.fake.OpenHome("U1"))
		same(t, []string{string(in.Kind), in.TeamID}, []string{"home", fakeslack.TeamID})
		check(t, a.client.PublishHome(t.Context(), "U1", nil))
		check(t, a.client.PublishHome(t.Context(), "U1", json.RawMessage(card)))
		in = a.after(a.fake.Click("U1", a.fake.Home("U1"), "approve"))
		same(t, []string{in.Value, in.ViewID, in.ChannelID}, []string{"abc123", a.fake.Home("U1").ID, ""})

		a.fake.AddChannel(fakeslack.Channel{ID: "C2", BotAbsent: true})
		in = a.after(a.fake.Command("U1", "C2", "inbox"))
		for range 5 {
			check(t, a.client.Respond(t.Context(), in.ResponseURL, "Inbox", json.RawMessage(card)))
		}
		same(t, code(a.client.Respond(t.Context(), in.ResponseURL, "Sixth", nil)), "used_url")
		a.fake.AddUser(fakeslack.User{ID: "U2"})
		if a.fake.Click("U2", a.fake.Ephemerals()[0], "approve") == nil || a.fake.Click("U2", a.fake.Home("U1"), "approve") == nil {
			t.Error("a person clicked what only another sees")
		}
		in = a.after(a.fake.Click("U1", a.fake.Ephemerals()[0], "approve"))
		check(t, a.client.Respond(t.Context(), in.ResponseURL, "Done", nil))
		last := a.fake.Ephemerals()[5]
		same(t, []string{last.Channel, last.To, last.Text}, []string{"C2", "U1", "Done"})
	})
}

func TestParseEvent(t *testing.T) {
	parse := func(outer, event string) slack.Interaction {
		in, _, err := slack.ParseEvent([]byte(`{"type":"event_callback","team_id":"T1",` + outer + `"event":{` + event + `}}`))
		check(t, err)
		return in
	}
	const dm = `"type":"message","channel_type":"im","user":"U1","channel":"D1","ts":"1.2"`
	for _, event := range []string{
		dm + `,"bot_id":"B1"`, dm + `,"subtype":"message_changed"`, `"type":"app_mention","user":"U1","edited":{"ts":"2"}`,
		`"type":"message","channel_type":"channel"`, `"type":"app_home_opened","tab":"messages"`, `"type":"user_change","user":{}`,
	} {
		same(t, parse("", event), slack.Interaction{Kind: slack.Other})
	}
	same(t, parse("", dm).TeamID, "T1")
	same(t, parse(`"is_ext_shared_channel":true,`, dm).TeamID, "")
	same(t, parse("", dm+`,"team":"T1","user_team":"T2"`).TeamID, "T2")
	same(t, parse("", dm+`,"text":"<https://example.com|this> <http://main.py|main.py> <@U2> <#C1|dev> <!here> &amp;lt;"`).Text,
		"this (https://example.com) main.py @U2 #dev @here &lt;")

	in, challenge, err := slack.ParseEvent([]byte(`{"type":"url_verification","challenge":"abc"}`))
	same(t, []any{in.Kind, challenge, err}, []any{slack.Other, "abc", nil})
	for _, body := range []string{``, `{}`, `{"type":"event_callback"}`, `{"type":"event_callback","event":{"type":"app_mention"}}`} {
		if _, _, err := slack.ParseEvent([]byte(body)); err == nil {
			t.Errorf("%q parses", body)
		}
	}
	if _, err := slack.ParseCommand(url.Values{"command": {"/pilotfish"}}); err == nil {
		t.Error("a command from nobody parses")
	}
}

func TestTypedTextArrivesAsTyped(t *testing.T) {
	a := connect(t, true)
	piece := rapid.OneOf(rapid.StringN(0, 4, -1), rapid.SampledFrom([]string{"<", ">", "|", "&", "&amp;", "<!here>", "<@U2>", " ", "https://example.com/"}))
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(piece).Draw(t, "text"), "")
		if err := a.fake.Say("U1", a.fake.DM("U1"), "", text).Err; err != nil {
			t.Fatal(err)
		}
		if in := <-a.received; in.Text != strings.TrimSpace(text) {
			t.Fatalf("got %q", in.Text)
		}
	})
}
