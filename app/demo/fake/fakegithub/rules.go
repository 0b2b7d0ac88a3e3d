package fakegithub

import (
	"fmt"
	"slices"
)

// branchRules is what a pull request needs before it is merged into a branch.
type branchRules struct {
	approvals int
	checks    []string
	queue     bool
}

// RequireReviews protects a branch. A merge then needs this many writers' approvals, and no request for changes.
func (r *Repo) RequireReviews(branch string, approvals int) {
	defer r.s.change()()
	r.rulesFor(branch).approvals = approvals
}

// RequireCheck protects a branch. A merge then needs this check to have passed on the head.
func (r *Repo) RequireCheck(branch, name string) {
	defer r.s.change()()
	include(&r.rulesFor(branch).checks, name, true)
}

func (r *Repo) rulesFor(branch string) *branchRules {
	include(&r.protected, branch, true)
	if r.rules[branch] == nil {
		r.rules[branch] = &branchRules{}
	}
	return r.rules[branch]
}

func (p Permission) canWrite() bool { return p == Write || p == Maintain || p == Admin }

// unmetRule is empty if the base branch's rules allow the merge.
func (r *Repo) unmetRule(p *pull) string {
	rules := r.rules[p.baseRef]
	if rules == nil {
		return ""
	}
	verdicts, count := map[string]string{}, map[string]int{}
	for _, review := range p.reviews {
		if review.State != Commented && review.State != Pending && (review.Author == BotLogin || r.role(review.Author).canWrite()) {
			verdicts[review.Author] = review.State
		}
	}
	for _, state := range verdicts {
		count[state]++
	}
	switch {
	case rules.approvals > 0 && count[ChangesRequested] > 0:
		return "Changes were requested by reviewers with write access."
	case count[Approved] < rules.approvals && rules.approvals == 1:
		return "At least 1 approving review is required by reviewers with write access."
	case count[Approved] < rules.approvals:
		return fmt.Sprintf("At least %d approving reviews are required by reviewers with write access.", rules.approvals)
	}
	return r.unmetCheck(rules, p.headSHA)
}

func (r *Repo) unmetCheck(rules *branchRules, sha string) string {
	runs := r.checksOn(sha, true)
	for _, name := range rules.checks {
		switch at := slices.IndexFunc(runs, func(c *Check) bool { return c.Name == name }); {
		case at < 0:
			return fmt.Sprintf("Required status check %q is expected.", name)
		case runs[at].Conclusion == "":
			return fmt.Sprintf("Required status check %q is in progress.", name)
		case !runs[at].passed():
			return fmt.Sprintf("Required status check %q is failing.", name)
		}
	}
	return ""
}
