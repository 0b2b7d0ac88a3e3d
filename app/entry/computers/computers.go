// Package computers adds and removes Computers, and decides what a remote runner may do.
package computers

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"pilotfish/app/auth/signin"
	"pilotfish/app/config"
	"pilotfish/app/store"
)

// TokenLasts is how long a join token can be used.
const TokenLasts = 30 * time.Minute

// What a secret is for. Each is hashed apart, so none passes for another.
const (
	joinToken      = "computer join"
	poolCredential = "computer pool"
	ownCredential  = "computer"
)

// maxName leaves room for the suffix of a pool's members.
const maxName = 63

// membershipLock has joins and removals go one at a time, so that a token is spent once and no member outlives its pool.
const membershipLock = "computers"

// New describes a Computer to add.
type New struct {
	Name string
	// Spaces is empty for all that the configuration has now.
	Spaces, Labels []string
	Pool           bool
}

// Add stores a Computer, and returns it with its join token or, for a pool, its credential.
func Add(ctx context.Context, s *store.Store, cfg *config.Config, wanted New) (*store.Computer, string, error) {
	c, err := wanted.check(cfg)
	if err != nil {
		return nil, "", err
	}
	secret := "pfj_" + rand.Text()
	c.Credential = signin.Digest(joinToken, secret)
	if wanted.Pool {
		secret = "pfp_" + rand.Text()
		c.Pool, c.Credential = c.Name, signin.Digest(poolCredential, secret)
	}
	return c, secret, s.Write(ctx, func(tx *store.Tx) error {
		if added, err := tx.AddComputer(c); err != nil {
			return fmt.Errorf("adding the Computer %s: %w", c.Name, err)
		} else if !added {
			return fmt.Errorf("there is a Computer named %s already; for a new token, first run: pilotfish computer remove %[1]s", c.Name)
		}
		return nil
	})
}

func (n New) check(cfg *config.Config) (*store.Computer, error) {
	c := &store.Computer{Name: strings.ToLower(n.Name), CreatedAt: store.Now()}
	for _, label := range n.Labels {
		c.Labels = append(c.Labels, strings.ToLower(label))
	}
	for _, name := range append([]string{c.Name}, c.Labels...) {
		if len(name) > maxName || !config.ComputerName.MatchString(name) {
			return nil, fmt.Errorf("%.80q cannot be a Computer's name or label; use up to %d letters, digits and . _ : -", name, maxName)
		}
	}
	var all []string
	for _, space := range cfg.Spaces {
		all = append(all, space.Name)
	}
	for _, name := range n.Spaces {
		space, ok := cfg.Space(name)
		if !ok {
			return nil, fmt.Errorf("there is no Space %q; the configuration has %s", name, strings.Join(all, ", "))
		}
		c.Spaces = append(c.Spaces, space.Name)
	}
	if len(c.Spaces) == 0 {
		c.Spaces = all
	}
	if len(c.Spaces) == 0 {
		return nil, errors.New("the configuration has no Space for a Computer to serve; add one under spaces")
	}
	slices.Sort(c.Spaces)
	slices.Sort(c.Labels)
	c.Spaces, c.Labels = slices.Compact(c.Spaces), slices.Compact(c.Labels)
	return c, nil
}

// Remove revokes a Computer, or a pool with its members. A server then puts their Runs back in line.
func Remove(ctx context.Context, s *store.Store, name string) error {
	return s.Write(ctx, func(tx *store.Tx) error {
		if err := tx.Serialize(membershipLock); err != nil {
			return err
		}
		c, err := tx.Computer(strings.ToLower(name))
		switch {
		case err != nil:
			return fmt.Errorf("looking up the Computer %q: %w", name, err)
		case c == nil:
			return fmt.Errorf("there is no Computer %q; see pilotfish computer list", name)
		case c.Embedded && c.Online():
			return fmt.Errorf("%s is a running server's own runner; set runner.enabled to false and restart that server first", c.Name)
		}
		return tx.DeleteComputer(c.Name)
	})
}
