package intake

import (
	"context"
	"errors"

	"pilotfish/app/github"
	"pilotfish/app/task"
)

// freeze gathers the conversation as it stood when the request was made.
func (in Intake) freeze(ctx context.Context, req task.Request) (task.Brief, error) {
	subjects, err := in.relatedTo(ctx, req)
	if err != nil {
		return task.Brief{}, err
	}
	var brief task.Brief
	for _, s := range subjects {
		comments, err := in.Repo(req.Repo).Comments(ctx, s.Number)
		if err != nil {
			return task.Brief{}, err
		}
		thread := task.Thread{Number: s.Number, IsPull: s.IsPull, Title: s.Title, Opening: task.Remark{Author: s.Author, Body: s.Body}}
		for _, c := range comments {
			if !c.Author.Bot && c.ID != req.CommentID && !c.CreatedAt.After(req.At) {
				thread.Comments = append(thread.Comments, task.Remark{Author: c.Author.Login, Body: c.Body})
			}
		}
		brief.Threads = append(brief.Threads, thread)
	}
	return brief, nil
}

// relatedTo lists the Task's issue and its open pull request, one of which is the request's subject.
func (in Intake) relatedTo(ctx context.Context, req task.Request) ([]task.Subject, error) {
	subjects := []task.Subject{req.Subject}
	q := in.Store.Read(ctx)
	t, err := q.TaskFor(req.Repo.RepoID, req.Subject)
	if t == nil {
		return subjects, err
	}
	other := t.Number
	if other == req.Subject.Number {
		pull, err := q.CurrentPull(t.ID)
		if !pull.IsOpen() || pull.Number == other {
			return subjects, err
		}
		other = pull.Number
	}
	subject, err := in.SubjectOf(ctx, req.Repo, other)
	switch {
	case errors.Is(err, github.ErrNotFound):
		return subjects, nil
	case other == t.Number:
		return []task.Subject{subject, req.Subject}, err
	default:
		return append(subjects, subject), err
	}
}
