package markdown_test

import (
	"bytes"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldhtml "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"
	"pgregory.net/rapid"

	"pilotfish/app/markdown"
)

const gap = "\u200b"

var hostile = rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{
	"\n", "\n", "\n\n", "\r\n", "\r", " ", " ", "  ", "    ", "\t", "a", "é", "😀", "> ", "- ", "1. ", "2. ", "# ", "---", "|", "\n|-|\n", "\n-|-\n",
	"`", "`", "``", "```", "\n```\n", "~~~", "\\", "*", "**", "_", "~~", "[", "]", "(", ")", "](", "!", "\"", ":", "^", "&", "<", ">",
	"@", "@octocat", "@octocat", "@org/team", "@here", "&#64;", "&commat;", "&#x61;", "<!channel>", "<@U1>",
	"fixes", "Closes: ", "resolve ", "fix&#101;s ", "#1", "o/r#1", "GH-1", "&num;1", "https://github.com/o/r/issues/1", "www.example.com/",
	"<img src=x>", "</details>", "<div>", "<!-- marker -->", "<!--", "<https://example.com>", "![a](b)", "[ours]: /stolen", "[^1]: ",
}), 0, 25), func(pieces []string) string { return strings.Join(pieces, "") })

var (
	github = goldmark.New(goldmark.WithExtensions(extension.GFM, extension.Footnote), goldmark.WithRendererOptions(goldhtml.WithUnsafe()))
	strict = goldmark.New(goldmark.WithExtensions(extension.GFM, extension.Footnote))

	pings  = regexp.MustCompile(`\B@[A-Za-z0-9]`)
	closes = regexp.MustCompile(`(?i)\b(close[sd]?|fix(e[sd])?|resolve[sd]?)\b:?\s*([\w/]*#\d|gh-\d|https://github.com/o/r/issues/\d)`)
)

func render(with goldmark.Markdown, md string) string {
	var out bytes.Buffer
	if err := with.Convert([]byte(md), &out); err != nil {
		panic(err)
	}
	return out.String()
}

// shown is the text of rendered Markdown: outside code, and inside it.
func shown(md string) (prose, code string) {
	tokens, inCode := html.NewTokenizer(strings.NewReader(render(github, md))), false
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		switch token := tokens.Token(); {
		case kind != html.TextToken:
			inCode = token.Data == "code" && kind == html.StartTagToken
			prose += "\x00"
			if inCode || token.Data == "td" || token.Data == "th" {
				prose += "."
			}
		case inCode:
			code += token.Data
		default:
			prose += token.Data
		}
	}
	return prose, code
}

// harm renders Markdown inside a comment of ours, and says what it would do there.
func harm(md string) string {
	comment := "Before\n\n" + md + "\n\n[ours]"
	page := render(strict, comment)
	prose, _ := shown(comment)
	switch {
	case strings.Contains(page, "<!-- raw HTML omitted -->") || strings.Contains(page, "<img"):
		return "holds HTML or an image: " + page
	case !strings.HasSuffix(page, "<p>[ours]</p>\n"):
		return "alters what follows: " + page
	case pings.MatchString(prose):
		return "pings: " + page
	case closes.MatchString(strings.ReplaceAll(prose, "\x00", "")):
		return "closes an issue: " + page
	}
	return ""
}

func TestInertKeepsOrdinaryAnswers(t *testing.T) {
	for _, md := range []string{
		"## Done\n\nI **fixed** the `<div>` in `@app/ui`, see #12 and [the docs](https://example.com/a_(b)?c=1&d=2 \"Docs\").",
		"```html\n<!-- note -->\n<a href=\"x\">@octocat fixes #1 &amp;</a>\n```\n",
		"1. Run:\n   ~~~sh\n   echo `date` <in @x\n   ~~~\n2. Mail me@example.com\n\n> - [x] a < b &amp; c",
		"| Type | Use |\n|---|:-:|\n| `List<T>` | `a \\| b` |\n---\n`<b>`",
		"Text\n\n    <b>@indented</b>\n\n<https://example.com> and ``a ` <b>``",
	} {
		if got := markdown.Inert(md); got != md {
			t.Errorf("got  %q\nwant %q", got, md)
		}
	}
}

func TestInert(t *testing.T) {
	for md, want := range map[string]string{
		"cc @octocat &#64;hubot":            "cc @|octocat &amp;#64;hubot",
		"Fixes #1, **closes**: o/r#2":       "F|ixes #1, **c|loses**: o/r#2",
		"resolved\nGH-3":                    "r|esolved\nGH-3",
		"fix https://github.com/o/r/pull/4": "f|ix https://github.com/o/r/pull/4",
		"</details><!-- x -->":              "&lt;/details>&lt;!-- x -->",
		"![a](https://example.com/a.png)":   "!|[a](https://example.com/a.png)",
		"[ours]: https://example.com":       `[ours]\: https://example.com`,
		"https://example.com/@scope/name":   "https://example.com/%40scope/name",
		"````go\n@a\n```":                   "````go\n@a\n```\n````",
		"fixes\n1. #1":                      "f|ixes\n1. #1",

		// goldmark reads the mentions below as code, and GitHub does not.
		"*\n  \n    @a":           "*\n  \n    @|a",
		"a\n:-\n2. b\n   ```\n@c": "a\n:-\n2. b\n   &#96;&#96;&#96;\n@|c",

		"    @a":                   "```\n@a\n```\n",
		"> `a\n> <b>`":             "> `a <b>`",
		"https://example.com/`@a`": "https://example.com/ `@a`",
		"[a](`) <b>`":              "[a]|(`) <b>`",
	} {
		got := markdown.Inert(md)
		if strings.ReplaceAll(got, gap, "|") != want || harm(got) != "" {
			t.Errorf("Inert(%q) = %q, want %q; %s", md, got, want, harm(got))
		}
	}
}

func TestHarmIsNoticed(t *testing.T) {
	for _, md := range []string{"&#64;octocat", "**fixes** #1", "</details>", "![a](b)", "[ours]: /x", "```"} {
		if harm(md) == "" {
			t.Errorf("%q passes as harmless", md)
		}
	}
}

func TestInertTextIsHarmlessEvenWhenCut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		inert := markdown.Inert(hostile.Draw(t, "md"))
		limit := rapid.IntRange(0, len(inert)).Draw(t, "limit")
		cut, wasCut := markdown.Cut(inert, limit)
		if units := len(utf16.Encode([]rune(cut))); units > limit || !utf8.ValidString(cut) || !wasCut && cut != inert {
			t.Fatalf("Cut(%q) = %q, %v", inert, cut, wasCut)
		}
		for _, md := range []string{inert, cut} {
			if why := harm(md); why != "" {
				t.Fatalf("%q %s", md, why)
			}
		}
	})
}

func TestPlainTextReadsTheSame(t *testing.T) {
	oneLine := func(s string) string {
		return strings.Join(strings.Fields(strings.NewReplacer(gap, "", "\x00", "", "%40", "@", "%66", "f", "%46", "F", "%63", "c", "%43", "C", "%72", "r", "%52", "R").Replace(s)), " ")
	}
	rapid.Check(t, func(t *rapid.T) {
		s := hostile.Draw(t, "s")
		if plain := markdown.Plain(s); pings.MatchString(plain) || closes.MatchString(plain) || oneLine(plain) != oneLine(s) {
			t.Fatalf("Plain gives %q", plain)
		}
		escaped := markdown.Escape(s)
		if prose, _ := shown(escaped); harm(escaped) != "" || strings.Contains(escaped, "\n") || oneLine(prose) != oneLine(s) {
			t.Fatalf("Escape gives %q, shown as %q; %s", escaped, prose, harm(escaped))
		}
		for _, md := range []string{markdown.Code(s), markdown.Block(s, "go"), markdown.Block(s, s)} {
			if _, code := shown(md); harm(md) != "" || oneLine(code) != oneLine(s) {
				t.Fatalf("%q is shown as %q; %s", md, code, harm(md))
			}
		}
	})
}

func TestPlainLeavesOtherTextAlone(t *testing.T) {
	const message = "[fix] Fix the prefix of #12\n\nAsk 1+octocat@example.com to skip it.\n/usr/bin has no cider.\nNote: x\nBREAKING-CHANGE: y\n"
	if got := markdown.Plain(message); got != message {
		t.Errorf("got %q", got)
	}
}

func TestCut(t *testing.T) {
	for _, c := range []struct {
		md    string
		limit int
		want  string
	}{
		{"a😀b", 4, "a😀b"},
		{"a😀b", 2, "a"},
		{"see `@octocat` now", 10, "see "},
		{"```go\none\ntwo\nthree\n```", 17, "```go\none\ntwo\n```"},
		{"a\n```go\none\n```", 9, "a\n"},
		{"abc", -1, ""},
	} {
		if got, cut := markdown.Cut(c.md, c.limit); got != c.want || cut != (c.md != c.want) {
			t.Errorf("Cut(%q, %d) = %q, %v", c.md, c.limit, got, cut)
		}
	}
}

// Each of these takes a plain Markdown parser quadratic time. The bound is on the ratio to
// ordinary text, so that a slow machine does not fail it.
func TestHostileTextTakesLinearTime(t *testing.T) {
	const size = 1 << 15
	elapsed := func(unit string) time.Duration {
		md, start := strings.Repeat(unit, size/len(unit)), time.Now()
		markdown.Mentions(md)
		markdown.Mrkdwn(md)
		markdown.Cut(markdown.Inert(md), size/2)
		return time.Since(start)
	}
	limit := 20 * elapsed("a *b* c\n\n")
	for _, unit := range []string{">", "- ", "[a](", "[", "a <!--", "*a_ ", "\\``", "[a]: b\n", "@a ", "fix#1/", "`a` ", "- a\n\n"} {
		if took := elapsed(unit); took > limit && elapsed(unit) > limit {
			t.Errorf("%q took %s", unit, took)
		}
	}
}
