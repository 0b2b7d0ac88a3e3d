package expr_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"pilotfish/agents/expr"
)

func lookup(ref expr.Ref) (any, bool) {
	value, ok := map[expr.Ref]any{
		{Name: "A"}:                          `a "b"`,
		{Env: true, Name: "A"}:               "env",
		{Secret: true, Name: "A"}:            "${{ vars.env.A }}",
		{Secret: true, Env: true, Name: "A"}: "",
		{Name: "list"}:                       []any{"<a>", 1, map[string]any{"b": true}},
		{Name: "none"}:                       nil,
	}[ref]
	return value, ok
}

func TestExpand(t *testing.T) {
	for text, want := range map[string]string{
		"${{ vars.extra.A }}/${{vars.env.A}}":     `a "b"/env`,
		"${{ secrets.extra.A }}":                  "${{ vars.env.A }}",
		"[${{ secrets.env.A }}]":                  "[]",
		"[${{ vars.extra.none }}]":                "[]",
		"${{\tvars.extra.list\n}}":                `["<a>",1,{"b":true}]`,
		"${{ github.sha }} ${{ varsity.a }} ${{":  "${{ github.sha }} ${{ varsity.a }} ${{",
		"$${{ secrets.env.B }} $${{ secrets.B }}": "${{ secrets.env.B }} ${{ secrets.B }}",
		"$$ ${A} {{ vars.env.A }}":                "$$ ${A} {{ vars.env.A }}",
	} {
		if got, err := expr.Expand(text, lookup); got != want || err != nil {
			t.Errorf("Expand(%q) = %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestMalformed(t *testing.T) {
	for _, text := range []string{
		"${{ secrets.TOKEN }}", "${{ vars }}", "${{ vars.env. }}", "${{ vars.other.A }}", "${{ vars.env.A.b }}", "${{ vars.env.A }",
		"${{ Secrets.env.A }}", "${{ vars['A'] }}", "${{ vars.env.A || 'b' }}", "${{ vars.env.1 }}", "${{\u00a0vars.env.A }}",
	} {
		bad, ok := errors.AsType[*expr.Malformed](expr.Check("first\n" + text + "\nlast"))
		if !ok || *bad != (expr.Malformed{Text: text, Line: 2}) {
			t.Errorf("Check(%q) = %v", text, bad)
		}
	}
}

func TestMissingNamesTheExpression(t *testing.T) {
	text, err := expr.Expand("${{ vars.env.A }} ${{secrets.env.B}}", lookup)
	missing, ok := errors.AsType[*expr.Missing](err)
	if !ok || text != "" || missing.Name != "B" || !strings.Contains(err.Error(), "${{ secrets.env.B }}") {
		t.Errorf("got %q, %v", text, err)
	}
}

var anyText = rapid.Custom(func(t *rapid.T) string {
	pieces := []string{"$", "${{", "{", "}}", " ", "\n", "vars", "secrets", ".env", ".extra", ".A", "é", "${{ vars.env.A }}", "${{ github.sha }}"}
	return strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces"), "")
})

func escape(text string) string { return strings.ReplaceAll(text, "${{", "$${{") }

func TestEscapedTextComesBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := anyText.Draw(t, "text")
		if got, err := expr.Expand(escape(text), nil); got != text || err != nil {
			t.Fatalf("got %q, %v", got, err)
		}
	})
}

func TestValuesAreNeverScanned(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var text, want string
		values := map[expr.Ref]any{}
		for _, name := range rapid.SliceOfDistinct(rapid.StringMatching(`[A-Za-z_]\w{0,4}`), rapid.ID).Draw(t, "names") {
			ref := expr.Ref{Secret: rapid.Bool().Draw(t, "secret"), Env: rapid.Bool().Draw(t, "env"), Name: name}
			value, between := anyText.Draw(t, "value"), anyText.Draw(t, "between")+" "
			values[ref] = value
			text, want = text+escape(between)+ref.String(), want+between+value
		}
		got, err := expr.Expand(text, func(ref expr.Ref) (any, bool) { return values[ref], true })
		if got != want || err != nil {
			t.Fatalf("got %q, %v; want %q", got, err, want)
		}
	})
}

func TestCheckAndRefsAgreeWithExpand(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := anyText.Draw(t, "text")
		var asked []expr.Ref
		_, err := expr.Expand(text, func(ref expr.Ref) (any, bool) {
			if !slices.Contains(asked, ref) {
				asked = append(asked, ref)
			}
			return "", true
		})
		if (err == nil) != (expr.Check(text) == nil) || !slices.Equal(asked, expr.Refs(text)) {
			t.Fatalf("Expand asked for %v and gave %v; Refs gave %v", asked, err, expr.Refs(text))
		}
	})
}
