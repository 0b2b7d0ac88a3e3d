package expr_test

import (
	"slices"
	"strings"
	"testing"

	"pilotfish/agents/expr"
)

func FuzzExpand(f *testing.F) {
	for _, seed := range []string{"a ${{ vars.extra.A }} ${{secrets.env.B}}", "$${{ vars.extra.A }}", "${{ github.sha }}", "\n${{ vars.A }}", "$$${{${{"} {
		f.Add(seed, "${{ secrets.env.KEY }}")
	}
	f.Fuzz(func(t *testing.T, text, value string) {
		var asked []expr.Ref
		lookup := func(ref expr.Ref) (any, bool) {
			if !slices.Contains(asked, ref) {
				asked = append(asked, ref)
			}
			return value, true
		}
		got, err := expr.Expand(text, lookup)
		if (err == nil) != (expr.Check(text) == nil) || !slices.Equal(asked, expr.Refs(text)) {
			t.Errorf("Expand read %v with the error %v, but Refs gives %v and Check %v", asked, err, expr.Refs(text), expr.Check(text))
		}
		if len(asked) > 0 && !strings.Contains(got, value) {
			t.Errorf("the value is not in %q as it is", got)
		}
		if got, err := expr.Expand(strings.ReplaceAll(text, "${{", "$${{"), lookup); got != text || err != nil {
			t.Errorf("escaped, it gives %q, %v", got, err)
		}
	})
}
