package task

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMatchesPath(t *testing.T) {
	for _, c := range []struct {
		pattern, file string
		want          bool
	}{
		{"/.github", ".github/workflows/ci.yml", true},
		{"/.github", ".GitHub", true},
		{"/.github", "docs/.github/x", false},
		{"/.github", ".github2/x", false},
		{"deploy/", "a/deploy/b/c", true},
		{"*.tf", "infra/main.tf", true},
		{"*.tf", "infra/main.tfvars", false},
		{"/a/**/z", "a/z", true},
		{"/a/**/z", "a/b/c/z", true},
		{"/a/**", "a/b", true},
		{"./ci/*.sh", "ci/run.sh", true},
		{"ci/*.sh", "ci/sub/run.py", false},
	} {
		if got := MatchesPath(c.pattern, c.file); got != c.want {
			t.Errorf("MatchesPath(%q, %q) = %v", c.pattern, c.file, got)
		}
	}
}

func TestANameMatchesAtAnyDepthAndOnlyThere(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		parts := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "AGENTS.md", "agents.md.txt", "**", "["}), 1, 8).Draw(t, "parts")
		file := strings.Join(parts, "/")
		if got, want := MatchesPath("AGENTS.md", file), strings.Contains(file+"/", "AGENTS.md/"); got != want {
			t.Fatalf("MatchesPath(%q) = %v", file, got)
		}
	})
}
