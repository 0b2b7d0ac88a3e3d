package inbox

import (
	"slices"
	"strings"

	"pilotfish/templates"
)

// tryAgain is for a refusal that passes by itself.
const tryAgain = ""

// mergeRefusals has the reasons for which GitHub refuses to merge or queue a pull request, each by some of its words in
// lower case, with what to do, in Markdown. The first match counts.
var mergeRefusals = []struct {
	words []string
	fix   string
}{
	{[]string{"base branch was modified", "merge already in progress", "mergeability check has not yet completed"}, tryAgain},
	{[]string{"head branch was modified", "expected head"}, templates.Say("merge_fix_moved")},
	{[]string{"not accessible by integration", "not authorized to push", "protected ref"}, templates.Say("merge_fix_access")},
	{[]string{"refusing to allow"}, templates.Say("merge_fix_workflows")},
	{[]string{"conflict", "not mergeable"}, templates.Say("merge_fix_conflict")},
	{[]string{"out of date", "not up to date"}, templates.Say("merge_fix_behind")},
	{[]string{"requested changes", "changes were requested", "changes requested"}, templates.Say("merge_fix_changes")},
	{[]string{"approving review", "code owner", "require approval"}, templates.Say("merge_fix_review")},
	{[]string{"must be resolved"}, templates.Say("merge_fix_threads")},
	{[]string{"status check", "required workflow", "code scanning", "deployment"}, templates.Say("merge_fix_checks")},
	{[]string{"signature"}, templates.Say("merge_fix_signing")},
	{[]string{"are not allowed", "must not contain merge commits", "can't be rebased"}, templates.Say("merge_fix_method")},
	{[]string{"draft"}, templates.Say("merge_fix_draft")},
	{[]string{"merge queue"}, templates.Say("merge_fix_queue")},
	{[]string{"locked", "archived"}, templates.Say("merge_fix_locked")},
}

func mergeFix(message string) string {
	message = strings.ToLower(message)
	for _, refusal := range mergeRefusals {
		if slices.ContainsFunc(refusal.words, func(words string) bool { return strings.Contains(message, words) }) {
			return refusal.fix
		}
	}
	return templates.Say("merge_fix_other")
}

// removals has the reasons for which a pull request leaves a merge queue, each explained in Markdown. A merge needs none.
var removals = map[string]string{
	"MERGE":                "",
	"ALREADY_MERGED":       "",
	"CI_FAILURE":           templates.Say("unqueued_failed"),
	"CI_TIMEOUT":           templates.Say("unqueued_timeout"),
	"MERGE_CONFLICT":       templates.Say("unqueued_conflict"),
	"INVALID_MERGE_COMMIT": templates.Say("unqueued_conflict"),
	"GIT_TREE_INVALID":     templates.Say("unqueued_conflict"),
	"BRANCH_PROTECTIONS":   templates.Say("unqueued_rules"),
	"MANUAL":               templates.Say("unqueued_manual"),
	"QUEUE_CLEARED":        templates.Say("unqueued_reset"),
	"ROLL_BACK":            templates.Say("unqueued_reset"),
}

// removal explains a reason in Markdown, or gives "" if the pull request was merged.
func removal(reason string) string {
	if message, known := removals[strings.ToUpper(reason)]; known {
		return message
	}
	return templates.Say("unqueued_other", reason)
}
