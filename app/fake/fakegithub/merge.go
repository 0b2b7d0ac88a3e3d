package fakegithub

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
)

// Merge makes a merge commit on the base branch. It fails for a draft, a closed pull request or a conflict.
// A merge into the default branch closes the issues named by closing keywords in the body or the commits.
func (r *Repo) Merge(by string, number int) error {
	defer r.s.change()()
	t := r.mustFindPull(number)
	p := t.pull
	if !t.Open || p.draft {
		return fmt.Errorf("%s#%d is closed or still a draft, so it cannot be merged", r.Name, number)
	}
	base := r.heads[p.baseRef]
	commits, err := r.Log(base + ".." + p.headSHA)
	if err != nil {
		return err
	}
	message := fmt.Sprintf("Merge pull request #%d from %s/%s\n\n%s", number, p.from.owner, p.headRef, t.Title)
	sha, err := r.mergeCommit(by, base, p.headSHA, message)
	if err != nil {
		return err
	}
	if _, err := r.git("update-ref", "refs/heads/"+p.baseRef, sha, base); err != nil {
		return err
	}
	p.mergedBy, p.mergeSHA = by, sha
	r.close(t, by, "")
	if p.baseRef == r.DefaultBranch {
		r.closeNamed(by, t.Body)
		for _, c := range commits {
			r.closeNamed(by, c.Message)
		}
	}
	return r.sync(by)
}

// mergeCommit works in a throw-away worktree, because merging without one needs git 2.38.
func (r *Repo) mergeCommit(by, base, head, message string) (string, error) {
	dir, err := os.MkdirTemp(r.s.dir, "merge-")
	if err != nil {
		return "", err
	}
	if _, err := r.git("worktree", "add", "--quiet", "--detach", dir, base); err != nil {
		return "", err
	}
	defer func() { _, _ = r.git("worktree", "remove", "--force", dir) }()
	if _, err := r.s.git(dir, "", "-c", "user.name="+by, "-c", "user.email="+r.s.email(by), "merge", "--no-ff", "--message", message, head); err != nil {
		return "", err
	}
	sha, err := r.s.git(dir, "", "rev-parse", "HEAD")
	return strings.TrimSpace(sha), err
}

var closingKeyword = regexp.MustCompile(`(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+(?:(?:([\w-]+/[\w.-]+))?#|https?://[^/\s]+/([\w-]+/[\w.-]+)/issues/)(\d+)\b`)

func (r *Repo) closeNamed(by, text string) {
	for _, found := range closingKeyword.FindAllStringSubmatch(text, -1) {
		target := r
		if name := found[1] + found[2]; name != "" {
			target = r.s.findRepo(name)
		}
		if target == nil {
			continue
		}
		number, _ := strconv.Atoi(found[3])
		if t := target.find(number); t != nil && t.pull == nil && !t.deleted {
			target.close(t, by, Completed)
		}
	}
}
