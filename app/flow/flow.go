// Package flow holds what every step of the flow works with.
package flow

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"log/slog"
	"sync/atomic"

	"pilotfish/app/clients/github"
	"pilotfish/app/clients/slack"
	"pilotfish/app/config"
	"pilotfish/app/config/vault"
	"pilotfish/app/store"
	"pilotfish/app/task"
	"pilotfish/runner/redact"
	"pilotfish/templates"
)

// Parts are the store, the clients and the configuration.
type Parts struct {
	Store  *store.Store
	GitHub *github.App
	// Slack is nil when it is not configured.
	Slack *slack.Client
	// Config gives the configuration in force. Call it once per act.
	Config func() *config.Config
	// Box encrypts what the database keeps of people's secrets, with a key derived from the App's.
	Box vault.Box
	Log *slog.Logger

	secrets atomic.Pointer[secrets]
}

// Repo is the client for one repository.
func (p *Parts) Repo(r task.Repo) *github.Repo {
	return p.GitHub.Repo(r)
}

// Authorize refuses anyone who lacks write access at this moment.
func (p *Parts) Authorize(ctx context.Context, r task.Repo, login string) error {
	permission, err := p.Repo(r).Permission(ctx, login)
	if err == nil && !permission.CanWrite() {
		return ErrNoAccess
	}
	return err
}

// ErrNoAccess is Authorize's refusal.
var ErrNoAccess = templates.Refuse("no_write_access")

// Mask hides the configuration's secrets in text that is about to be stored or shown.
func (p *Parts) Mask(text string) string {
	return p.Redactor().String(text)
}

type secrets struct {
	of       *config.Config
	redactor *redact.Redactor
}

// Redactor knows every secret of the configuration in force.
func (p *Parts) Redactor() *redact.Redactor {
	cfg, known := p.Config(), p.secrets.Load()
	if known == nil || known.of != cfg {
		known = &secrets{of: cfg, redactor: redact.New(cfg.SecretValues()...)}
		p.secrets.Store(known)
	}
	return known.redactor
}

// InTurn runs work while nothing else pushes to a Task's branch or changes its pull request.
func (p *Parts) InTurn(ctx context.Context, taskID int64, work func() error) error {
	return p.Store.Exclusive(ctx, fmt.Sprintf("task:%d", taskID), work)
}

// URL is the address of one of this server's paths, for people.
func (p *Parts) URL(path string) string {
	server := p.Config().Server
	return cmp.Or(server.PublicURL, "http://"+server.Listen) + path
}

// DiffKey is the secret part of the link to a held Change's diff.
func (p *Parts) DiffKey(c *task.Change) string {
	mac := hmac.New(sha256.New, []byte(p.Config().GitHub.PrivateKey.Value()))
	fmt.Fprintf(mac, "diff %d %s", c.ID, c.HeadSHA)
	return hex.EncodeToString(mac.Sum(nil)[:16])
}

// DiffURL shows a Change's whole diff for as long as it is held. Where people can sign in, they must.
func (p *Parts) DiffURL(c *task.Change) string {
	return p.URL(fmt.Sprintf("/diffs/%d/%s", c.ID, p.DiffKey(c)))
}

// SecretInputs decrypts the secret answers of a Run's launch.
func (p *Parts) SecretInputs(run *task.Run) (answers map[string]string, err error) {
	if run.Launch.Sealed == nil {
		return nil, nil
	}
	plain, err := p.Box.Open("inputs", run.Launch.Sealed)
	if err != nil {
		return nil, templates.Refuse("inputs_unreadable")
	}
	err = json.Unmarshal(plain, &answers)
	return answers, err
}
