package fakegithub

import (
	"errors"
	"path"
	"slices"
)

// ruleset is rules for the branches that a pattern matches.
type ruleset struct {
	id      int64
	pattern string
	types   []string
}

// AllBranches is the pattern of a ruleset for every branch.
const AllBranches = "~ALL"

// AddRuleset lists rules, by their types, for the branches that match. GitHub then calls those protected,
// whatever the rules are. They are not enforced here: see RefusePushes.
func (r *Repo) AddRuleset(pattern string, types ...string) {
	defer r.s.change()()
	r.rulesets = append(r.rulesets, ruleset{r.s.nextID(), pattern, types})
}

// wireRules lists the rulesets' rules for a branch, which need not exist.
func (r *Repo) wireRules(branch string) (rules []object) {
	for _, set := range r.rulesets {
		if matches, _ := path.Match(set.pattern, branch); matches || set.pattern == AllBranches {
			for _, kind := range set.types {
				rules = append(rules, object{"type": kind, "ruleset_source_type": "Repository", "ruleset_source": r.Name, "ruleset_id": set.id})
			}
		}
	}
	return rules
}

func listBranchRules(c *call) *response {
	return page(c, c.repo.wireRules(c.Params["branch"]), func(rule object) object { return rule })
}

// Retarget gives a pull request another base.
func (r *Repo) Retarget(by string, number int, base string) error {
	defer r.s.change()()
	return r.retarget(r.mustFindPull(number), by, base)
}

func (r *Repo) retarget(t *thread, by, base string) error {
	p := t.pull
	changes := object{"base": object{"ref": was(p.baseRef), "sha": was(p.baseSHA)}}
	p.baseRef = base
	if err := r.measure(p); err != nil {
		return err
	}
	r.announce(t, by, object{"action": "edited", "changes": changes})
	return nil
}

// retargetAll moves the open pull requests into one branch to another.
func (r *Repo) retargetAll(by, from, to string) (err error) {
	for _, t := range r.pulls() {
		if t.Open && t.pull.baseRef == from {
			err = errors.Join(err, r.retarget(t, by, to))
		}
	}
	return err
}

// DeleteBranch deletes a branch, which closes its pull requests. If it was merged, those into it go on to its own base.
func (r *Repo) DeleteBranch(by, branch string) error {
	defer r.s.change()()
	return r.deleteBranch(by, branch)
}

func (r *Repo) deleteBranch(by, branch string) error {
	if merged := firstWhere(r.pulls(), func(t *thread) bool { return t.pull.from == r && t.pull.headRef == branch && t.pull.mergeSHA != "" }); merged != nil {
		if err := r.retargetAll(by, branch, merged.pull.baseRef); err != nil {
			return err
		}
	}
	if _, err := r.git("update-ref", "-d", "refs/heads/"+branch); err != nil {
		return err
	}
	return r.sync(by)
}

// RenameBranch takes along the pull requests into a branch, and closes those from it. Git no longer knows the old name.
func (r *Repo) RenameBranch(by, from, to string) error {
	defer r.s.change()()
	if _, err := r.git("branch", "--move", "--", from, to); err != nil {
		return err
	}
	if r.heads[to] = r.heads[from]; r.DefaultBranch == from {
		r.DefaultBranch = to
	}
	if at := slices.Index(r.protected, from); at >= 0 {
		r.protected[at] = to
	}
	return errors.Join(r.retargetAll(by, from, to), r.sync(by))
}

// SetDefaultBranch makes another branch the default one.
func (r *Repo) SetDefaultBranch(branch string) error {
	defer r.s.change()()
	r.DefaultBranch = branch
	_, err := r.git("symbolic-ref", "HEAD", "refs/heads/"+branch)
	return err
}
