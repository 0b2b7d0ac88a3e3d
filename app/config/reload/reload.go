// Package reload keeps the configuration in force: the newest good one that any server has stored.
package reload

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"pilotfish/app/config"
	"pilotfish/app/config/vault"
	"pilotfish/app/store"
)

// Live is the configuration in force.
type Live struct {
	vault   vault.Vault
	box     vault.Box
	log     *slog.Logger
	current atomic.Pointer[config.Config]
	problem atomic.Pointer[string]

	mu sync.Mutex
	// own is this server's configuration as it started, and local its files as last loaded well.
	own, local *config.Config
	// loaded is the files' stamp at that load, and seen their stamp at the last look.
	loaded, seen string
	stored       map[string]string
	revision     int64
	snapshot     *config.Snapshot
}

// Start loads the file again, now with its stored secrets, and puts it in force for every server.
func Start(ctx context.Context, file *config.Config, s *store.Store, log *slog.Logger) (l *Live, err error) {
	l = &Live{vault: vault.Vault{Store: s, KeyFile: file.Server.KeyFile}, log: log}
	if l.stored, err = l.vault.All(ctx); err != nil {
		return nil, err
	}
	stamp := file.Stamp()
	if l.own, err = l.load(file.Path, nil); err != nil {
		return nil, err
	}
	// Every server has the App's key, so a revision needs no key of its own.
	if l.box, err = vault.NewBox(l.own.GitHub.PrivateKey.Value()); err != nil {
		return nil, err
	}
	return l, l.publish(ctx, l.own, stamp)
}

// Config is the configuration in force.
func (l *Live) Config() *config.Config { return l.current.Load() }

// Box encrypts what the database keeps secret.
func (l *Live) Box() vault.Box { return l.box }

// Problem says why the last edit is not in force, or is "".
func (l *Live) Problem() string {
	if problem := l.problem.Load(); problem != nil {
		return *problem
	}
	return ""
}

func (l *Live) load(path string, from *config.Snapshot) (*config.Config, error) {
	return config.LoadWith(path, config.Options{From: from, Stored: func(name string) (string, bool) {
		value, ok := l.stored[name]
		return value, ok
	}})
}

func (l *Live) publish(ctx context.Context, cfg *config.Config, stamp string) error {
	snapshot := cfg.Snapshot()
	plain, err := json.Marshal(snapshot)
	if err != nil {
		return err
	}
	revision := &store.Revision{Digest: snapshot.Digest(), Sealed: l.box.Seal("revision", plain)}
	if err := l.vault.Store.SaveRevision(ctx, revision); err != nil {
		return err
	}
	l.local, l.loaded, l.revision, l.snapshot = cfg, stamp, revision.ID, snapshot
	l.adopt(cfg)
	return nil
}

func (l *Live) adopt(revision *config.Config) {
	cfg, fixed := l.own.Adopt(revision)
	if l.current.Swap(cfg) != nil {
		l.log.Info("configuration reloaded", "revision", l.revision, "agents", len(cfg.Agents))
	}
	if len(fixed) > 0 && revision == l.local {
		l.log.Warn("these sections take effect only at a restart", "sections", fixed)
	}
}

// Watch looks for edits and for other servers' revisions until ctx ends.
func (l *Live) Watch(ctx context.Context) {
	for tick := time.Tick(time.Second); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
			l.look(ctx, false)
		}
	}
}

// Reload reads the files now, changed or not.
func (l *Live) Reload(ctx context.Context) { l.look(ctx, true) }

func (l *Live) look(ctx context.Context, force bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	problem := ""
	if err := errors.Join(l.follow(ctx), l.reread(ctx, force)); err != nil && ctx.Err() == nil {
		problem = err.Error()
	}
	if before := l.problem.Swap(&problem); problem != "" && (force || before == nil || *before != problem) {
		l.log.Error("the configuration was not reloaded; the last good one stays", "error", problem)
	}
}

// reread waits for the files to stand still, since half of a saved file may well be valid.
func (l *Live) reread(ctx context.Context, force bool) error {
	stamp, before := l.local.Stamp(), l.seen
	l.seen = stamp
	if !force && (stamp == l.loaded || stamp != before) {
		return nil
	}
	cfg, err := l.load(l.own.Path, nil)
	if err != nil {
		l.loaded = ""
		return err
	}
	// A new list of files has a new stamp, which is good only if nothing was written meanwhile.
	if l.local.Stamp() != stamp {
		return nil
	}
	return l.publish(ctx, cfg, cfg.Stamp())
}

// follow takes up another server's revision, and changes to the stored secrets.
func (l *Live) follow(ctx context.Context) error {
	stored, err := l.vault.All(ctx)
	if err != nil {
		return err
	}
	revision, err := l.vault.Store.Read(ctx).RevisionAfter(l.revision)
	if err != nil || revision == nil && maps.Equal(stored, l.stored) {
		return err
	}
	snapshot, id := l.snapshot, l.revision
	if revision != nil {
		plain, err := l.box.Open("revision", revision.Sealed)
		if err != nil {
			return errors.New("another server stored a configuration under another github.private_key; give every server the same key")
		}
		snapshot, id = new(config.Snapshot), revision.ID
		if err := json.Unmarshal(plain, snapshot); err != nil {
			return err
		}
	}
	before := l.stored
	l.stored = stored
	cfg, err := l.load(l.own.Path, snapshot)
	if err != nil {
		l.stored = before
		return fmt.Errorf("revision %d does not load on this server: %w", id, err)
	}
	l.revision, l.snapshot = id, snapshot
	l.adopt(cfg)
	return nil
}
