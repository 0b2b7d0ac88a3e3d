package slack

import (
	"errors"
	"net/http"

	"github.com/slack-go/slack"
)

// Verify checks that a request was signed by Slack within the last five minutes. A replay within that
// time passes, so act once on each Interaction.ID.
func Verify(header http.Header, body []byte, secret string) error {
	verifier, err := slack.NewSecretsVerifier(header, secret)
	switch {
	case secret == "":
		return errors.New("the signing secret is empty; set slack.signing_secret")
	case errors.Is(err, slack.ErrExpiredTimestamp):
		return errors.New("the request's time is more than five minutes from ours; check this machine's clock")
	case err != nil:
		return errors.New("the request has no valid X-Slack-Request-Timestamp and X-Slack-Signature; a proxy must pass Slack's headers on")
	}
	if _, err := verifier.Write(body); err != nil || verifier.Ensure() != nil {
		return errors.New("the signature does not match; set slack.signing_secret to the app's Signing Secret")
	}
	return nil
}
