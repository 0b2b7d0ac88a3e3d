package publish

import (
	"strings"
	"testing"

	"pilotfish/app/demo/fake/fakegithub"
)

func TestEachRefusalOfAPushHasItsRemedyAndFix(t *testing.T) {
	declined := func(how fakegithub.PushRefusal) [2]string {
		return [2]string{"!\tabc:refs/heads/x\t[remote rejected] (" + how.Reason + ")\nDone", "remote: " + strings.ReplaceAll(how.Said, "\n", "\nremote: ")}
	}
	forbidden := func(said string) [2]string {
		return [2]string{"", "remote: " + said + "\nfatal: unable to access 'https://github.example/a/b.git/': The requested URL returned error: 403"}
	}
	for _, test := range []struct {
		output [2]string
		remedy remedy
		says   string
	}{
		{[2]string{"!\tabc:refs/heads/x\t[rejected] (fetch first)", ""}, ontoBranch, "never overwritten"},
		{declined(fakegithub.PushRefusal{Reason: "cannot lock ref 'refs/heads/x': is at a but expected b"}), ontoBranch, "never overwritten"},
		{declined(fakegithub.PushRefusal{Reason: "refusing to allow a GitHub App to create or update workflow `ci.yml`"}), ontoBase, "Workflows: write"},
		{declined(fakegithub.WorkflowCheckTimedOut), tryAgain, "timing out"},
		{declined(fakegithub.RefsNotCommitted), tryAgain, "status page"},
		{declined(fakegithub.InternalError), tryAgain, "status page"},
		{declined(fakegithub.SecretFound), mend, "push protection"},
		{declined(fakegithub.FileTooLarge), mend, "big.bin"},
		{declined(fakegithub.UnknownLFS), mend, "LFS pointer"},
		{declined(fakegithub.PrivateEmail), tell, "github.signing.email"},
		{declined(fakegithub.BrokenRule("Commits must have verified signatures.")), tell, "`github.signing`"},
		{declined(fakegithub.BrokenRule("This branch must not contain merge commits.")), tell, "linear history"},
		{declined(fakegithub.BrokenRule("File path is restricted")), mend, "bars a file"},
		{declined(fakegithub.BrokenRule("Cannot create ref due to creations being restricted.")), tell, "bypass list"},
		{declined(fakegithub.PushRefusal{Said: "error: GH006: Protected branch update failed", Reason: "protected branch hook declined"}), tell, "is protected"},
		{declined(fakegithub.PushRefusal{Reason: "cannot lock ref 'refs/heads/pilotfish/1-x': 'refs/heads/pilotfish' exists; cannot create"}), tell, "Rename"},
		{forbidden("This repository was archived so it is read-only."), tell, "takes no pushes"},
		{forbidden("The repository owner has an IP allow list enabled"), tell, "server's address"},
		{forbidden("Write access to repository not granted."), tell, "Contents: write"},
		{declined(fakegithub.PushRefusal{Said: "GH099: Not today", Reason: "declined"}), tell, "GH099: Not today (declined)"},
		{[2]string{"", "error: RPC failed; HTTP 502"}, tryAgain, "HTTP 502"},
	} {
		if remedy, told := diagnose(test.output[0], test.output[1]); remedy != test.remedy || !strings.Contains(string(told), test.says) {
			t.Errorf("%q: remedy %d, and %q", test.output, remedy, told)
		}
	}
}
