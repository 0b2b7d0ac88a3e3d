package markdown_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"pilotfish/app/markdown"
)

func names(body string) string {
	var found []string
	for _, mention := range markdown.Mentions(body) {
		found = append(found, mention.Name)
	}
	return strings.Join(found, " ")
}

func TestMentions(t *testing.T) {
	for body, want := range map[string]string{
		"(@acme-coder) cc:@Acme-Coder, @a.": "acme-coder acme-coder a",
		"@acme-coder-2 @acme_corp @a[bot]":  "acme-coder-2 acme_corp a",
		"**@a** _@b_ ~~@c~~ é@d":            "a b c d",
		"# @a\n- [ ] @b\n\n|@c|\n|-|\n|@d|": "a b c d",
		"\ufeff> @a\r\n\r\n@b":              "b",
		"<details>\n@a\n</details>":         "a",
		"`x` @a `` ` `` <code>@b</code> @c": "a c",
		"<!-- @a --> @b":                    "b",
		"` @a":                              "a",

		"`@a` ``\n@b``\n```\n@c\n```\n\n    @d":           "",
		"> @a\n@lazy\n\n- > @b":                           "",
		"x <!-- @a\n@b -->\n\n<!--\n\n@c\n-->":            "",
		"[x](/@a \"@b\") [@c](u) ![@d](u)\n\n[y]: /@e":    "",
		"me@acme.com @acme/team @acme.com a_@b @":         "",
		"https://example.com/@a <https://example.com/@b>": "",
		"<blockquote>\n\n@a\n\n</blockquote>":             "",
		"<img alt='@a'>\n\n<pre>\n@b\n</pre>":             "",
	} {
		if got := names(body); got != want {
			t.Errorf("Mentions(%q) = %q, want %q", body, got, want)
		}
	}
}

func TestRestIsTheSourceOfTheLine(t *testing.T) {
	got := markdown.Mentions("Hi @App[bot]  coder fix `x` with @b \r\n@c approve abc123")
	want := []markdown.Mention{{Name: "app", Rest: "coder fix `x` with @b"}, {Name: "b"}, {Name: "c", Rest: "approve abc123"}}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestQuotingHidesEveryMention(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		body := hostile.Draw(t, "body")
		for _, mention := range markdown.Mentions(body) {
			if !strings.Contains(strings.ToLower(body), "@"+mention.Name) {
				t.Fatalf("%q is not in the text", mention.Name)
			}
		}
		quoted := "> " + strings.NewReplacer("\r\n", "\n> ", "\r", "\n> ", "\n", "\n> ").Replace(body)
		if got := names(quoted + "\n\n@last"); got != "last" {
			t.Fatalf("found %q", got)
		}
	})
}
