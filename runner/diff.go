package runner

import (
	"context"
	"regexp"
	"strings"

	"pilotfish/app/markdown"
)

// promptDiff bounds the diff in a prompt. The agent has git for the rest.
const promptDiff = 30_000

// fileMention is what Claude Code would replace with that file's content, outside the fence.
var fileMention = regexp.MustCompile(`(\s)(@"?[\w.~/-]*[./]\w)`)

// addDiff ends the prompt with what the branch changes so far, unpushed work included.
func (j *job) addDiff(ctx context.Context) {
	if j.DiffHeading == "" || j.SkipAgent {
		return
	}
	diff, whole := j.space.Diff(ctx, promptDiff)
	if diff == "" {
		return
	}
	if !whole {
		diff = diff[:strings.LastIndexByte(diff, '\n')+1] + "[…]"
	}
	diff = fileMention.ReplaceAllString(diff, "$1\\$2")
	j.Prompt += "\n\n" + j.DiffHeading + "\n\n" + markdown.Block(markdown.Reveal(strings.ReplaceAll(diff, "\r\n", "\n")), "diff")
}
