package markdown_test

import (
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"pilotfish/app/markdown"
)

// What GitHub Actions, Azure Pipelines and others look for anywhere in a message, and what counts at the start of a line.
var (
	skips = []string{
		"[skip ci]", "[ci skip]", "[no ci]", "[skip actions]", "[actions skip]", "skip-checks: true", "skip-checks:true",
		"[skip azurepipelines]", "[azp skip]", "***no_ci***", "[skip-ci]", "[skip netlify]", "[cf-pages-skip]",
	}
	lineOrders = []string{"co-authored-by:", "signed-off-by:", "on-behalf-of:", "request-checks:", "/approve ", "/lgtm\n", "!deploy ", "bors r+"}
)

func TestPlainTextGivesNoOrder(t *testing.T) {
	pieces := append([]string{"\n", "\n", "\r\n", " ", "[", "]", "skip", "ci", "no", "-", "a", "`", "/", "fixes ", "#1", "@octocat", "\nrelease-as:"}, skips...)
	obeyed := []string{`\nrelease-as:[^/]`}
	for _, text := range skips {
		obeyed = append(obeyed, regexp.QuoteMeta(text))
	}
	for _, text := range lineOrders {
		pieces, obeyed = append(pieces, text), append(obeyed, `^ *`+regexp.QuoteMeta(text))
	}
	obeys := regexp.MustCompile(`(?im)` + strings.Join(obeyed, "|"))
	rapid.Check(t, func(t *rapid.T) {
		s := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 12).Draw(t, "pieces"), "")
		if rapid.Bool().Draw(t, "upper") {
			s = strings.ToUpper(s)
		}
		plain := markdown.Plain(s)
		if obeys.MatchString(plain) || pings.MatchString(plain) || closes.MatchString(plain) {
			t.Fatalf("%q is still an order", plain)
		}
		if strings.ReplaceAll(plain, gap, "") != s || markdown.Plain(plain) != plain {
			t.Fatalf("%q reads differently, or changes again", plain)
		}
	})
}

func TestAnOrderInAURLIsBrokenAndTheURLIsNot(t *testing.T) {
	for text, want := range map[string]string{
		"https://example.com/skip-ci/":          "https://example.com/%73kip-ci/",
		"[a](https://example.com/?q=NO_CI) b":   "[a](https://example.com/?q=%4EO_CI) b",
		"https://example.com/fix#1":             "https://example.com/%66ix#1",
		"[a](https://example.com/b),skip-ci":    "[a](https://example.com/b),s" + gap + "kip-ci",
		"https://example.com/[skip ci] skip-ci": "https://example.com/[s" + gap + "kip ci] s" + gap + "kip-ci",
	} {
		if got := markdown.Plain(text); got != want {
			t.Errorf("%q became %+q, and not %+q", text, got, want)
		}
	}
}
