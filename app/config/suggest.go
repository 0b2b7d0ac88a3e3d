package config

import (
	"fmt"
	"strings"
)

// suggest words the fix for a name that is not among the known ones.
func suggest(name string, known []string) string {
	if meant := nearest(name, known); meant != "" {
		return fmt.Sprintf("did you mean %q?", meant)
	}
	if len(known) == 0 {
		return "define it first"
	}
	return "use one of: " + strings.Join(known, ", ")
}

// nearest finds the known name that name is probably a misspelling of, or "".
func nearest(name string, known []string) string {
	meant, best := "", max(2, len(name)/3)+1
	for _, candidate := range known {
		if d := Distance(strings.ToLower(name), strings.ToLower(candidate)); d < best && d < len(candidate) {
			meant, best = candidate, d
		}
	}
	return meant
}

// Distance counts the bytes to insert, delete or replace to turn a into b.
func Distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
