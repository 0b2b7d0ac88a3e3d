package markdown_test

import (
	"reflect"
	"strings"
	"testing"

	"pilotfish/app/markdown"
)

func FuzzMentions(f *testing.F) {
	for _, seed := range []string{
		"@coder fix it", "> @a\n\n@b[bot] go \n", "`@a` <code>@b</code> @c", "<div>\n@a\n</div>", "- [@a](x) a@b.c @d/e", "|a|\n|-|\n|@b|", "\t@a\r\n\r\n**@b**\x00",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		found := markdown.Mentions(text)
		for _, m := range found {
			if m.Name == "" || !strings.Contains(strings.ToLower(text), "@"+m.Name) || strings.ContainsAny(m.Rest, "\r\n") {
				t.Errorf("%+v is no mention of the text, with the rest of its line", m)
			}
		}
		text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
		if crlf := markdown.Mentions(strings.ReplaceAll(text, "\n", "\r\n")); !reflect.DeepEqual(crlf, found) {
			t.Errorf("with CRLF %+v, and without %+v", crlf, found)
		}
		for form, inert := range map[string]string{
			"quoted": "> " + strings.ReplaceAll(text, "\n", "\n> "), "escaped": markdown.Escape(text), "as code": markdown.Code(text),
		} {
			if found := markdown.Mentions(inert); len(found) > 0 {
				t.Errorf("%s, it mentions %+v", form, found)
			}
		}
	})
}
