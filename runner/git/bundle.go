package git

import (
	"bytes"
	"regexp"
)

var prerequisite = regexp.MustCompile(`(?m)^-([0-9a-f]{40})\b`)

// Prerequisites lists the first few of the commits that a bundle builds on.
func Prerequisites(bundle []byte) (commits []string) {
	header, _, _ := bytes.Cut(bundle, []byte("\n\n"))
	for _, found := range prerequisite.FindAllSubmatch(header, 20) {
		commits = append(commits, string(found[1]))
	}
	return commits
}
