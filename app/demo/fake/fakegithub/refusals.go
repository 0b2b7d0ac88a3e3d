package fakegithub

// PushRefusal is how GitHub declines a push: lines that git shows after "remote:", and the reason beside the ref.
type PushRefusal struct{ Said, Reason string }

const hookDeclined = "pre-receive hook declined"

// Refusals as GitHub's documentation and its users quote them.
var (
	WorkflowCheckTimedOut = PushRefusal{Reason: "Unable to determine if workflow can be created or updated due to timeout; `workflows` scope may be required."}
	RefsNotCommitted      = PushRefusal{"fatal error in commit_refs", "failure"}
	InternalError         = PushRefusal{"Internal Server Error", "Internal Server Error"}
	FileTooLarge          = PushRefusal{"error: File big.bin is 120.00 MB; this exceeds GitHub's file size limit of 100.00 MB\n" +
		"error: GH001: Large files detected. You may want to try Git Large File Storage - https://git-lfs.github.com.", hookDeclined}
	PrivateEmail = PushRefusal{"error: GH007: Your push would publish a private email address.", "push declined due to email privacy restrictions"}
	UnknownLFS   = PushRefusal{"error: GH008: Your push referenced at least 1 unknown Git LFS object:", hookDeclined}
	SecretFound  = BrokenRule("GITHUB PUSH PROTECTION\n  —————————————————————————————————————————\n" +
		"    Resolve the following violations before pushing again\n\n    - Push cannot contain secrets\n\n" +
		"      —— Amazon AWS Access Key ID ————————————————————\n       locations:\n           path: config.py:1")
)

// BrokenRule is the refusal by a ruleset's rule, such as "Commits must have verified signatures."
func BrokenRule(rule string) PushRefusal {
	return PushRefusal{"error: GH013: Repository rule violations found.\n\n- " + rule, "push declined due to repository rule violations"}
}

// DeclinePushes has every push by the App refused so. The zero PushRefusal allows pushes again.
func (r *Repo) DeclinePushes(how PushRefusal) {
	defer r.s.change()()
	r.refusal = how
}

// RefusePushes makes every push by the App break a rule. The empty rule allows pushes again.
func (r *Repo) RefusePushes(rule string) {
	if rule == "" {
		r.DeclinePushes(PushRefusal{})
	} else {
		r.DeclinePushes(BrokenRule(rule))
	}
}
