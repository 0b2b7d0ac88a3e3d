package demo

import (
	"pilotfish/agents/trace"
	"pilotfish/app/demo/fake/fakegithub"
	"pilotfish/app/demo/fake/fakemodel"
)

const request = "fix the login timeout"

var repository = fakegithub.RepoOptions{Name: "acme/shop", Files: map[string]string{
	"README.md":  "# Shop\n\nSettings are in login.conf. Run the tests with `sh test.sh`.\n",
	"login.conf": "attempts=3\ntimeout_seconds=5\n",
	"test.sh":    ". ./login.conf\nif [ \"$timeout_seconds\" -lt 30 ]; then echo 'FAIL: a slow login needs 30 s'; exit 1; fi\necho ok\n",
}}

var issue = fakegithub.NewIssue{
	Title: "Login times out on slow connections",
	Body:  "On a train, signing in fails after five seconds. It should wait for half a minute.",
}

// An outsider's issue gives the console a held Change to show.
const secondRequest = "allow five attempts"

var outsidersIssue = fakegithub.NewIssue{Title: "Three login attempts are too few", Body: "I mistype on my phone, and get locked out."}

func script(model *fakemodel.Model) {
	model.Script("", fakemodel.Say("I am the demo's scripted agent, and know only the demo's own requests."))
	model.Script(secondRequest,
		fakemodel.Say("I will look at how the limit is set."),
		fakemodel.Shell("grep -rn attempts login.conf README.md"),
		fakemodel.Shell("grep -c attempts test.sh"),
		fakemodel.WriteFile("login.conf", "attempts=5\ntimeout_seconds=30\n"),
		fakemodel.Shell("sh test.sh && git commit -qam 'Allow five login attempts'"),
		fakemodel.Say("I raised `attempts` from 3 to 5 in `login.conf`. The tests pass, but none of them covers this limit."),
	)
	model.Script(request,
		fakemodel.Plan(trace.Step{Text: "Reproduce the failure", State: trace.Running}, trace.Step{Text: "Fix it and test", State: trace.Pending}),
		fakemodel.Shell("sh test.sh"),
		fakemodel.WriteFile("login.conf", "attempts=3\ntimeout_seconds=30\n"),
		fakemodel.Shell("sh test.sh"),
		fakemodel.Shell("git commit -qam 'Wait 30 seconds for a login'"),
		fakemodel.Say("The login gave up after 5 seconds. I raised `timeout_seconds` to 30. `test.sh` failed before the change and passes now."),
	)
}
