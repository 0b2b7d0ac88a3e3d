package markdown_test

import (
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"

	"pilotfish/app/markdown"
)

func TestVisibleRemoves(t *testing.T) {
	const unclosed = "[left out: text after unclosed HTML]"
	for _, c := range [][2]string{
		{"a <!-- x --> b", "a  b"},
		{"<!-- x\r\n\r\n```\r\nx\r\n```\r\n-->\r\nb", "\nb"},
		{"> a <!-- x\n> x --> b", "> a  b"},
		{"a\n\n<!-- x\n\nx", "a\n\n" + unclosed},
		{"<div title='\n\n`x`", unclosed},
		{"> \t<!-- x", "> \t" + unclosed},
		{"a <?x?> <!DOCTYPE x> <![CDATA[x]]> b", "a    b"},
		{"<div>\n`<!-- x -->`\n</div>", "<div>\n``\n</div>"},
		{"\\`<!-- x -->`", "\\``"},
		{"https://example.com/` <!-- x --> `", "https://example.com/`  `"},
		{"`` `a` `<!-- x -->`", "`` `a` ``"},
		{"\f```\n<!-- x -->", "```\n"},
		{"<\u200b!-- seen -->", "<!-- seen -->"},
		{"a\u202e\u200b\U000e0078\u00ad\u3164\x1bb", "ab"},
		{"a&#x202E;&#8203;&zwj;&#xE0078;&shy;&amp;b", "a&amp;b"},
		{"`a\u202e` &lrm;\n```\n\u200b&lrm;\n```", "`a<U+202E>` \n```\n<U+200B>&lrm;\n```"},
		{`<a href="/u" title="x" href="x">a</a> <span x>b</span x>`, `<a href="/u">a</a> <span>b</span x>`},
		{`<img width="20" height="x" alt="x" src="/i?a&b" />`, `<img width="20" src="/i?a&b" />`},
		{"a <x-x>b</x-x> <svg><g/>x</svg><template>x</template>c", "a b c"},
		{"<div hidden>\n\nx <div>x</div>\n\n</div>b", "<div></div>b"},
		{"<video src=v>x<div></video>x", `<video src="v">` + unclosed},
		{"the <svg> x\n\nb", "the \n\nb"},
		{"![x `x` <svg>](i 'x') [a](u \"x\") [](x) b", "![](i) [a](u)  b"},
		{"[![x](i)](u (x))", "[![](i)](u)"},
		{"![x]\n\n[x]: i", "![](i)\n\n"},
		{"[A]\n\n[a]: u\n  'x'\n[a]: x\n[//]: # (x)\nb", "[A]\n\n[a]: u\nb"},
		{"`[a]` ![[a]](i)\n\n[a]: x", "`[a]` ![](i)\n\n"},
		{"a[^1]\n\n[^1]: b[^2]\n[^2]: c\n[^3]: x[^3] [l]\nx\n\n    x\n\n[l]: x", "a[^1]\n\n[^1]: b[^2]\n[^2]: c\n\n"},
		{"```go x x\na\n```\n~~~ x_x_x_x_x_x_x_x_x_x_x_x_x_x\nb\n~~~", "```go\na\n```\n~~~ \nb\n~~~"},
		{"| a |\n|---|\n| b \\| c | x | x |\n`d | x`", "| a |\n|---|\n| b \\| c |\n`d |"},
		{strings.Repeat(">", 40) + " [x]: x", strings.Repeat(">", 32) + "[left out: text nested too deeply]"},
		{strings.Repeat("[a ", 600) + "![x](i)", strings.Repeat("[a ", 600) + "![](i)"},
	} {
		if got := markdown.Visible(c[0]); got != c[1] {
			t.Errorf("Visible(%q)\n got %q\nwant %q", c[0], got, c[1])
		}
	}
}

var ordinary = []string{
	"# Title\n\n**bold** and _it_, 1 < 2 && 3 > 2, &copy; <!-- never closed",
	"- [ ] one\n  1. two\n\n> quote\n> more",
	"[a](https://example.com/a_(b)) <https://example.com> <octocat@example.com> ![](i.png) a[0][1]",
	"`<!-- c -->` and ``a ` <b x>``",
	"```html\n<!-- c -->\n<p hidden>![a](b 'c') &#x202E;</p>\n```",
	"text\n\n    <!-- c -->\n    [a]: b",
	"- a\n\n  ```\n  <!-- c -->\n  ```",
	"<details open>\n<summary>Log</summary>\n\n```\n<x>\n```\n\n</details>",
	"| a | b |\n|:--|--:|\n| `<i x>` | d |\n\ne | f | g",
	"<script>alert(1)</script>",
	"# [a]: b",
	"👩🏽\u200d💻 ❤\ufe0f\u200d🔥 1\ufe0f\u20e3 می\u200cخواهم क्\u200dष 葛\U000e0100 `⚠\ufe0f`",
	"🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f",
}

func TestVisibleKeepsWhatIsSeenAndNothingElse(t *testing.T) {
	hidden := []string{
		"<!-- SECRET\n\nSECRET -->", "a <b title='SECRET'>b</b>", "![SECRET](i 'SECRET')", "[unused]: SECRET",
		"[^unused]: SECRET\n\n    SECRET", "```go SECRET\n```", "a|\n-|\nb|SECRET", "<?SECRET?>", "a <noscript>SECRET</noscript>",
	}
	rapid.Check(t, func(t *rapid.T) {
		var md strings.Builder
		parts := rapid.SliceOfN(rapid.SampledFrom(ordinary), 1, 5).Draw(t, "parts")
		for _, part := range parts {
			margin := rapid.SampledFrom([]string{"", "> ", "> > "}).Draw(t, "margin")
			secret := strings.ReplaceAll(rapid.SampledFrom(hidden).Draw(t, "hidden"), "\n", "\n"+margin)
			fmt.Fprintf(&md, "%s\n\n***\n\n%s%s\n\n", part, margin, secret)
		}
		got := markdown.Visible(md.String())
		for _, part := range parts {
			if !strings.Contains(got, part) || strings.Contains(got, "SECRET") {
				t.Fatalf("want %q and no secret in %q", part, got)
			}
		}
	})
}

func TestVisibleCharacters(t *testing.T) {
	for _, c := range []struct{ in, plain, revealed string }{
		{"a\t<!-- b --> &lrm;\n", "a\t<!-- b --> &lrm;\n", "a\t<!-- b --> &lrm;\n"},
		{"a\u202eb\x1b\r\x7f", "ab", "a<U+202E>b<U+001B><U+000D><U+007F>"},
		{"a\xff\ufffd\u2028b", "a\ufffd\ufffd b", "a<0xFF>\ufffd<U+2028>b"},
		{"a\u200db\ufe0f", "ab", "a<U+200D>b<U+FE0F>"},
		{"❤\ufe0f\ufe0f\U000e0150", "❤\ufe0f", "❤<U+FE0F><U+FE0F><U+E0150>"},
		{"ی\u200c\u200d\u200c", "ی\u200c", "ی<U+200C><U+200D><U+200C>"},
		{"🏴\U000e0078\U000e007f", "🏴", "🏴<U+E0078><U+E007F>"},
	} {
		if plain, revealed := markdown.VisiblePlain(c.in), markdown.Reveal(c.in); plain != c.plain || revealed != c.revealed {
			t.Errorf("%q: got %q and %q, want %q and %q", c.in, plain, revealed, c.plain, c.revealed)
		}
	}
}

func TestNoInvisibleCharacterSurvives(t *testing.T) {
	unseen := rapid.SampledFrom([]string{"\u202e", "\u2066", "\u200d", "\U000e0041", "\x00", "\x1b", "\xff", "\ufeff"})
	rapid.Check(t, func(t *rapid.T) {
		s := hostile.Draw(t, "a") + "a" + unseen.Draw(t, "first") + hostile.Draw(t, "b") + unseen.Draw(t, "second")
		for _, got := range []string{markdown.Visible(s), markdown.VisiblePlain(s), markdown.Reveal(s)} {
			if !utf8.ValidString(got) || strings.ContainsFunc(got, func(r rune) bool { return !unicode.IsGraphic(r) && r != '\n' && r != '\t' }) {
				t.Fatalf("%q became %q", s, got)
			}
		}
	})
}

func TestVisibleTakesLinearTime(t *testing.T) {
	for _, unit := range []string{
		"[", "![", "[a](", "[a](b (", "[a](<", "[a](b \"", "[a][", "<a b='", "<!--", "<?", "<!A", "`a``", "> ", "- ", "[a]: b\n", "[^a]: ",
		"[^a]: b\n", "-|-\n", "|", "<svg>", "<b>", "&#1", "\u200d", "![a]", "]", "www.a<",
	} {
		timed := func(size int) time.Duration {
			body := strings.Repeat(unit, size/len(unit))
			start := time.Now()
			markdown.Visible("[a]: b\n\na " + body + "\n\n" + body)
			return time.Since(start)
		}
		if small, large := timed(2<<10), timed(32<<10); large > 64*small+2*time.Second {
			t.Errorf("%q: %v for 16 times the input that took %v", unit, large, small)
		}
	}
}

func TestWrittenKeepsWordsThatLookLikeTags(t *testing.T) {
	for _, kept := range []string{
		"Use List<String>, Set<A> or Map<K, V>.", "<timeout>", "<timeout>\nif a<b then", "Render <Button onClick={go} /> in <template>, then stop.",
		"<!DOCTYPE html>", "Start with <?php and end with ?>.", "Move <svg> up.\n\nAnd then down.",
	} {
		if got := markdown.Written(kept); got != kept {
			t.Errorf("%q becomes %q", kept, got)
		}
	}
	for _, hidden := range []string{"a <!-- secret --> b", "<!-- secret", "<x hidden>secret</x>", `<a title="secret">b</a>`, "> quoted <a secret>, <secret order>", "![secret](x.png)", "<x>\n<!-- secret -->"} {
		if got := markdown.Written(hidden); strings.Contains(got, "secret") {
			t.Errorf("%q becomes %q", hidden, got)
		}
	}
}
