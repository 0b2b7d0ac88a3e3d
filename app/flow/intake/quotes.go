package intake

import (
	"slices"
	"strings"
	"unicode"

	"pilotfish/app/task"
)

const (
	maxQuotes = 20
	// shortestQuote, in bytes of letters and digits, leaves out what anybody might have said.
	shortestQuote = 20
)

// quotes has, for each line that a writer quotes, an outsider who wrote it, or "".
// GitHub's Quote reply puts their words into a writer's comment.
type quotes map[string]string

// letters drops the markup and spacing, which quoting changes.
func letters(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, text)
}

func isQuote(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), ">") }

// add notes the quotes in a writer's text. It must come before the comments that they are from.
func (q quotes) add(text string) {
	for line := range strings.Lines(text) {
		if isQuote(line) && len(q) < maxQuotes {
			if words := letters(line); len(words) >= shortestQuote && q[words] == "" {
				q[words] = ""
			}
		}
	}
}

// leftOut notes a comment that the Agent is not given.
func (q quotes) leftOut(author, body string) {
	if len(q) == 0 {
		return
	}
	body = letters(body)
	for line := range q {
		if strings.Contains(body, line) {
			q[line] = author
		}
	}
}

// outsider is somebody whose words reach the Agent only through a quote, or "".
func (q quotes) outsider(threads []task.Thread) string {
	for line, author := range q {
		given := func(r task.Remark) bool {
			own := slices.DeleteFunc(strings.Split(r.Body, "\n"), isQuote)
			return strings.Contains(letters(strings.Join(own, "")), line)
		}
		if author != "" && !slices.ContainsFunc(threads, func(t task.Thread) bool { return slices.ContainsFunc(t.Remarks(), given) }) {
			return author
		}
	}
	return ""
}
