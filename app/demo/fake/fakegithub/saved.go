package fakegithub

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/golang-jwt/jwt/v4"
)

// Saved is what a database recorded in one process needs of GitHub in another: the App's key, and one
// repository's branches, issues, pull requests and comments. It has no reviews, checks or deliveries.
type Saved struct {
	PrivateKey     []byte
	RepoID, LastID int64
	Bundle         []byte
	Threads        []SavedThread
}

// SavedThread is an issue, or a pull request if it has a PullID.
type SavedThread struct {
	Pull
	PullID   int64
	Comments []Comment
}

const savedBundle = "saved.bundle"

// Save is for Restore.
func (r *Repo) Save() (saved Saved, err error) {
	defer r.s.view()()
	saved = Saved{PrivateKey: r.s.PrivateKey, RepoID: r.ID, LastID: r.s.lastID}
	for _, t := range r.threads {
		thread := SavedThread{Pull: Pull{Issue: t.snapshot()}, Comments: renderAll(t.comments, (*Comment).snapshot)}
		if t.pull != nil {
			thread.Pull, thread.PullID = r.pullSnapshot(t), t.pull.id
		}
		saved.Threads = append(saved.Threads, thread)
	}
	bundle, err := r.git("bundle", "create", "--quiet", "-", "--all")
	saved.Bundle = []byte(bundle)
	return saved, err
}

// Restore puts a saved state into a new repository, and sends no webhook. The server, its
// repositories and its people must have been made in the same order as then, which gives them the same ids.
func (r *Repo) Restore(saved Saved) error {
	defer r.s.change()()
	if r.ID != saved.RepoID || len(r.threads) > 0 {
		return fmt.Errorf("the state of repository %d cannot go into %d, which has %d threads", saved.RepoID, r.ID, len(r.threads))
	}
	key, err := jwt.ParseRSAPrivateKeyFromPEM(saved.PrivateKey)
	if err != nil {
		return fmt.Errorf("read the saved App's key: %w", err)
	}
	r.s.PrivateKey, r.s.key, r.s.lastID = saved.PrivateKey, &key.PublicKey, max(r.s.lastID, saved.LastID)
	bundle := filepath.Join(r.s.dir, savedBundle)
	if err := os.WriteFile(bundle, saved.Bundle, 0o600); err != nil {
		return err
	}
	_, err = r.git("fetch", "--quiet", bundle, "+refs/*:refs/*")
	err = cmp.Or(err, r.sync(BotLogin))
	for _, s := range saved.Threads {
		t := &thread{Issue: s.Issue, comments: renderAll(s.Comments, func(c Comment) *Comment { return &c })}
		if !t.Open {
			t.closedAt = t.UpdatedAt
		}
		if s.PullID != 0 {
			t.pull = &pull{id: s.PullID, from: r, headRef: s.HeadRef, baseRef: s.BaseRef, draft: s.Draft, reviewers: s.RequestedReviewers, mergeSHA: s.MergeSHA}
			err = errors.Join(err, r.measure(t.pull))
		}
		r.threads = append(r.threads, t)
	}
	return err
}
