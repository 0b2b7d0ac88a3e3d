package testenv

import (
	"strings"
	"testing"
)

// Contains fails the test unless text has every part. A part that starts with ! must be absent.
func Contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	// Invisible breaks and backslashes keep text from being markup, and are not what tests look for.
	plain := strings.NewReplacer("\\", "", "\u200b", "", "\u2060", "").Replace(text)
	for _, part := range parts {
		if unwanted, absent := strings.CutPrefix(part, "!"); absent {
			if strings.Contains(text, unwanted) {
				t.Errorf("found %q in:\n%.3000s", unwanted, text)
			}
		} else if !strings.Contains(text, part) && !strings.Contains(plain, part) {
			t.Errorf("missing %q in:\n%.3000s", part, text)
		}
	}
}
