package markdown_test

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"pilotfish/app/demo/fake/fakeslack"
	"pilotfish/app/markdown"
)

func TestMrkdwn(t *testing.T) {
	for md, want := range map[string]string{
		"# A **b**\n\n**c** *d* ~~e~~ `<f>`":              "*A b*\n\n*c* _d_ ~e~ `&lt;f&gt;`",
		"- a\n  - b\n\n3. c\n4. d\n\n> e\n> f":            "• a\n    • b\n\n3. c\n4. d\n\n> e\n> f",
		"[a > b](https://example.com/?a&b) [c](!channel)": "<https://example.com/?a&amp;b|a &gt; b> c",
		"- a\n  ```go\n  x := <-c\n  ```":                 "• a\n```\nx := &lt;-c\n```",
		"&lt;!here&gt; <@U1> @channel 1 \\* 2":            "&lt;!here&gt; &lt;@" + gap + "U1&gt; @" + gap + "channel 1 * 2",
	} {
		if got := markdown.Mrkdwn(md); got != want {
			t.Errorf("Mrkdwn(%q)\ngot  %q\nwant %q", md, got, want)
		}
	}
}

func TestSlackTextPingsNobody(t *testing.T) {
	type text struct {
		Type     string `json:"type"`
		Text     string `json:"text"`
		Verbatim bool   `json:"verbatim"`
	}
	rapid.Check(t, func(t *rapid.T) {
		md := hostile.Draw(t, "md")
		converted := markdown.Mrkdwn(md)
		texts, _ := json.Marshal([]text{{"mrkdwn", converted, false}, {"mrkdwn", markdown.SlackEscape(md), true}})
		if found := fakeslack.Pings(texts); len(found) > 0 || strings.Count(converted, "```")%2 != 0 {
			t.Fatalf("%s pings %q or leaves code open", texts, found)
		}
	})
}
