package githubbot

import (
	"context"
	"errors"
	"fmt"

	"pilotfish/app/clients/github"
	"pilotfish/app/flow/intake"
	"pilotfish/app/task"
	"pilotfish/templates"
)

// liveCheck is the check that a new issue of the App's own claims to be. Until the slug is known, any bot's is worth storing.
func (e Event) liveCheck(slug string) (_ task.LiveCheck, claimed bool) {
	if e.Name != "issues" || e.Action != "opened" || e.Sender.Type != "Bot" || slug != "" && e.Sender.Login != slug+"[bot]" {
		return task.LiveCheck{}, false
	}
	return task.ReadLiveCheck(e.Repository.ID, e.Issue.Body)
}

// startLiveCheck writes no reply and counts against nobody: the command reads the outcome.
func (t taking) startLiveCheck(ctx context.Context, check task.LiveCheck) (string, error) {
	run, err := t.Intake.StartLiveCheck(ctx, check, t.e.repo(), t.e.subject())
	refusal, refused := errors.AsType[task.Refusal](err)
	switch {
	case err == nil:
		return fmt.Sprintf("queued Run %d", run.ID), nil
	case errors.Is(err, intake.ErrUnregistered) || errors.Is(err, intake.ErrRepeat) || errors.Is(err, intake.ErrOvertaken):
		return "ignored: sent by a bot", nil
	case refused:
		return "refused: " + templates.Plain(string(refusal)), nil
	case github.Permanent(err):
		return "failed: " + t.Config.Mask(err.Error()), nil
	}
	return "", err
}
