package slack

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"net/http"
	"strconv"
	"time"
)

// Verify checks that a request was signed by Slack within five minutes of now. A replay within that
// time passes, so act once on each Interaction.ID.
func Verify(header http.Header, body []byte, secret string, now time.Time) error {
	if secret == "" {
		return errors.New("the signing secret is empty; set slack.signing_secret")
	}
	timestamp := header.Get("X-Slack-Request-Timestamp")
	seconds, err := strconv.ParseInt(timestamp, 10, 64)
	if err != nil {
		return errors.New("the request has no valid X-Slack-Request-Timestamp; a proxy must pass Slack's headers on")
	}
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte("v0:" + timestamp + ":"))
	mac.Write(body)
	if !hmac.Equal([]byte(header.Get("X-Slack-Signature")), []byte("v0="+hex.EncodeToString(mac.Sum(nil)))) {
		return errors.New("the signature does not match; set slack.signing_secret to the app's Signing Secret")
	}
	if now.Sub(time.Unix(seconds, 0)).Abs() > clockSkew {
		return errors.New("the request's time is more than five minutes from ours; check this machine's clock")
	}
	return nil
}
