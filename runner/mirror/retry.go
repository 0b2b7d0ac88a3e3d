package mirror

import (
	"context"
	"errors"
	"regexp"
	"time"

	"pilotfish/runner/git"
	"pilotfish/runner/protocol"
)

// The waits between tries double, and add up to about a minute.
const firstWait, lastWait = 125 * time.Millisecond, 32 * time.Second

// passing matches git's words for a server's fault, a broken connection and a token that has ended.
var passing = regexp.MustCompile(`returned error: (5|429)|RPC failed|Empty reply|Recv failure|Failed to connect|Could not resolve|timed out|` +
	`could not read Username|Authentication failed`)

// Fetch brings full refs, such as refs/heads/main, or commits by their SHA, into the repository's mirror.
func (s Set) Fetch(ctx context.Context, repository protocol.Repository, token string, refs ...string) (Fetched, error) {
	for wait := firstWait; ; wait *= 2 {
		fetched, err := s.fetchOnce(ctx, repository, token, refs...)
		failed, ok := errors.AsType[*git.Error](err)
		if !ok || s.Renew == nil || wait > lastWait || !passing.MatchString(failed.Stderr) {
			return fetched, err
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return Fetched{}, err
		}
		var cause error
		if token, cause = s.Renew(ctx); cause != nil {
			return Fetched{}, errors.Join(err, cause)
		}
	}
}
