package githubapp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"pilotfish/app/config"
	"pilotfish/app/flow"
	"pilotfish/app/github"
	"pilotfish/app/inbox"
	"pilotfish/app/intake"
	"pilotfish/app/store"
	"pilotfish/app/task"
	"pilotfish/templates"
)

// together is how far apart GitHub may date the events of one click on "Create issue".
const together = 5 * time.Second

// taking is one stored event being acted on.
type taking struct {
	*Surface
	Directory
	e    Event
	last bool
}

// Take acts on a stored event, and says what came of it.
func (s *Surface) Take(ctx context.Context, delivery *store.Delivery, try store.Try) (string, error) {
	e, err := Parse(delivery.Event, []byte(delivery.Payload))
	if err != nil {
		return "", err
	}
	app, err := s.GitHub.Identity(ctx)
	if err != nil {
		// A wrong App ID gives 404. It can be put right, and the request must still be there then.
		return "", errors.New(err.Error())
	}
	s.slug.Store(&app.Slug)
	if why := s.ignore(e); why != "" {
		return "ignored: " + why, nil
	}
	t := taking{Surface: s, e: e, last: try.Last}
	t.Directory, _ = s.directory(e)
	var outcome string
	// One issue's events go one at a time, so that a command finds the Task that the comment before it made.
	err = s.Store.Exclusive(ctx, t.place(), func() (err error) {
		outcome, err = t.take(ctx)
		return err
	})
	return outcome, err
}

func (t taking) place() string {
	return fmt.Sprintf("issue:%d:%d", t.e.Repository.ID, t.e.about().Number)
}

func (t taking) intake() intake.Intake { return intake.Intake{Parts: t.Parts} }

func (t taking) take(ctx context.Context) (string, error) {
	switch t.e.Action {
	case "closed", "reopened":
		followed, err := t.intake().Follow(ctx, t.e.repo(), t.e.subject(), t.e.Sender.Login, t.e.at())
		if followed == nil {
			return "ignored: belongs to no Task", err
		}
		return fmt.Sprintf("updated Task %d", followed.ID), err
	case "assigned":
		return t.start(ctx, t.handedTo(t.e).Name, task.ByAssignment)
	case "labeled":
		return t.start(ctx, t.handedTo(t.e).Name, task.ByLabel)
	case "unassigned", "unlabeled":
		if t.isBacklog(t.e.Label) {
			return t.leaveBacklog(ctx)
		}
		return "released", t.Store.Write(ctx, func(tx *store.Tx) error { return tx.Forget(t.key(t.handedTo(t.e).Name)) })
	}
	if command, ok := t.Command(t.e.text()); ok && t.e.Comment != nil {
		if t.e.Action == "edited" && t.e.Comment.User.ID != t.e.Sender.ID {
			return "ignored: a command in somebody else's comment", nil
		}
		return t.answer(ctx, command.Agent, command.Verb, t.obey(ctx, command))
	}
	return t.mentions(ctx)
}

func (t taking) mentions(ctx context.Context) (string, error) {
	agents := t.Addressed(t.e.text())
	if t.e.Changes.Body != nil {
		before := t.Addressed(t.e.Changes.Body.From)
		agents = slices.DeleteFunc(agents, func(name string) bool { return slices.Contains(before, name) })
	}
	return t.startEach(ctx, agents, task.ByMention)
}

// leaveBacklog starts every Agent that the issue was handed to.
func (t taking) leaveBacklog(ctx context.Context) (string, error) {
	var agents []string
	add := func(agent *config.Agent) {
		if agent != nil && !slices.Contains(agents, agent.Name) {
			agents = append(agents, agent.Name)
		}
	}
	for _, assignee := range t.e.about().Assignees {
		add(t.behind(label{}, assignee))
	}
	for _, l := range t.e.about().Labels {
		add(t.behind(l, user{}))
	}
	if !t.e.subject().Open {
		agents = nil
	}
	return t.startEach(ctx, agents, task.ByAssignment)
}

func (t taking) startEach(ctx context.Context, agents []string, trigger task.Trigger) (string, error) {
	if len(agents) == 0 {
		return "ignored: concerns no Agent", nil
	}
	var outcomes []string
	for _, agent := range agents {
		outcome, err := t.start(ctx, agent, trigger)
		if err != nil {
			return "", err
		}
		outcomes = append(outcomes, outcome)
	}
	return strings.Join(outcomes, "; "), nil
}

// key names the person's act for one Agent, whichever events tell of it.
func (t taking) key(agent string) string {
	s := t.e.about()
	switch {
	case t.e.Comment != nil:
		return fmt.Sprintf("comment:%d:%s", t.e.Comment.ID, agent)
	case s.UpdatedAt.Sub(s.CreatedAt) <= together || t.e.Action == "opened" || t.e.Action == "edited":
		return fmt.Sprintf("%s:%s", t.place(), agent)
	default:
		return fmt.Sprintf("%s:%s:%d", t.place(), agent, s.UpdatedAt.Unix())
	}
}

func (t taking) start(ctx context.Context, agent string, trigger task.Trigger) (string, error) {
	if agent == "" {
		err := t.Authorize(ctx, t.e.repo(), t.e.Sender.Login)
		if err == nil {
			err = templates.Refuse("no_agents")
		}
		return t.answer(ctx, agent, "", err)
	}
	req := task.Request{
		Key: t.key(agent), Repo: t.e.repo(), Subject: t.e.subject(), Agent: agent, Trigger: trigger, By: t.e.person(), At: t.e.at(),
	}
	if t.e.Comment != nil {
		req.Text, req.CommentID = t.e.Comment.Body, t.e.Comment.ID
		if t.e.Comment.User.ID != t.e.Sender.ID {
			req.Author = t.e.Comment.User.Login
		}
	}
	if req.Author == "" && (t.e.Comment != nil || t.e.about().User.ID == t.e.Sender.ID) {
		req.Launch = t.Launch(t.e.text(), agent)
	}
	labels := t.e.about().Labels
	if i := slices.IndexFunc(labels, t.isBacklog); i >= 0 && trigger != task.ByMention && !req.Subject.IsPull && t.e.Action != "unlabeled" {
		return t.answer(ctx, agent, "waits in the backlog", t.intake().Park(ctx, req, labels[i].Name))
	}
	run, err := t.intake().Start(ctx, req, nil)
	if err != nil {
		return t.answer(ctx, agent, "", err)
	}
	return fmt.Sprintf("queued Run %d", run.ID), nil
}

func (t taking) obey(ctx context.Context, c Command) error {
	if err := t.intake().Fresh(ctx, t.key(c.Agent)); err != nil {
		return err
	}
	if err := t.Authorize(ctx, t.e.repo(), t.e.Sender.Login); err != nil {
		return err
	}
	found, err := t.Store.Read(ctx).TaskFor(t.e.Repository.ID, t.e.subject())
	if err != nil {
		return err
	} else if found == nil {
		return templates.Refuse("no_task")
	}
	order := intake.Order{Key: t.key(c.Agent), TaskID: found.ID, Agent: c.Agent, By: t.e.person(), On: task.OnGitHub}
	switch {
	case c.Verb == "stop":
		return t.intake().Stop(ctx, order)
	case c.Verb == "retry":
		return t.intake().Retry(ctx, order)
	case len(c.SHA) < 7:
		return templates.Refuse("approve_needs_sha")
	}
	decider := inbox.Inbox{Parts: t.Parts}
	item, err := decider.Named(ctx, found.ID, c.Agent, c.SHA)
	if err != nil {
		return err
	}
	verdict := task.Approve
	if item.Kind == task.HeldChange || c.Verb == "approve push" {
		verdict = task.ApprovePush
	}
	return decider.Decide(ctx, task.Decision{ItemID: item.ID, Verdict: verdict, By: order.By, On: order.On, Key: order.Key})
}

// answer turns how an act went into the delivery's outcome, and into a reply where the person needs one.
func (t taking) answer(ctx context.Context, agent, done string, err error) (string, error) {
	reply := store.Reply{Key: "refusal:" + t.key(agent), Repo: t.e.repo(), Thread: t.e.about().Number}
	refusal, refused := errors.AsType[task.Refusal](err)
	switch {
	case err == nil:
		return "done: " + done, nil
	case errors.Is(err, intake.ErrRepeat) || errors.Is(err, intake.ErrOvertaken):
		return "ignored: " + err.Error(), nil
	case refusal == flow.ErrNoAccess:
		// Strangers get one reply an issue, however often they ask.
		reply.Key, reply.Minor, done = "no-access:"+t.place(), true, "ignored: no write access"
	case refused:
		done = "refused: " + string(refusal)
	case github.Permanent(err) || t.last:
		refusal, done = templates.Refuse("request_failed", t.Mask(err.Error())), "failed: "+t.Mask(err.Error())
	default:
		return "", err
	}
	reply.Text = string(refusal)
	return done, t.Store.Write(ctx, func(tx *store.Tx) error {
		tx.Enqueue(reply)
		return nil
	})
}
