package handlers

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/gin-gonic/gin"

	"pilotfish/app/entry/githubbot"
)

const githubLimit = 25 << 20

// buffers spares the collector one body a webhook. An Event keeps nothing of the bytes it was parsed from.
var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// signedByGitHub returns the body of a webhook, or answers a request that is none.
func signedByGitHub(c *gin.Context, secret string, buffer *bytes.Buffer) ([]byte, bool) {
	digest, labeled := strings.CutPrefix(c.GetHeader("X-Hub-Signature-256"), "sha256=")
	signature, err := hex.DecodeString(digest)
	if !labeled || err != nil || len(signature) != sha256.Size {
		// Otherwise the answer would wait for the body, however slowly that comes.
		c.Header("Connection", "close")
		c.String(http.StatusUnauthorized, "X-Hub-Signature-256 is missing or malformed; set the webhook secret in the App's settings\n")
		return nil, false
	}
	payload, ok := readInto(c, githubLimit, buffer)
	if !ok {
		return nil, false
	}
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(payload)
	if !hmac.Equal(mac.Sum(nil), signature) {
		c.String(http.StatusUnauthorized, "wrong signature; github.webhook_secret must equal the secret in the App's settings\n")
		return nil, false
	}
	return payload, true
}

func (h *Handlers) githubWebhook(c *gin.Context) {
	buffer := buffers.Get().(*bytes.Buffer)
	defer func() {
		if buffer.Reset(); buffer.Cap() <= 2*smallBody {
			buffers.Put(buffer)
		}
	}()
	payload, ok := signedByGitHub(c, h.Config().GitHub.WebhookSecret.Value(), buffer)
	if !ok {
		return
	}
	name, guid := c.GetHeader("X-GitHub-Event"), c.GetHeader("X-GitHub-Delivery")
	if name == "" || guid == "" || len(guid) > 100 {
		c.String(http.StatusBadRequest, "X-GitHub-Event or X-GitHub-Delivery is missing or malformed\n")
		return
	}
	if c.ContentType() == "application/x-www-form-urlencoded" {
		// A broken form gives no payload, which Parse refuses.
		form, _ := url.ParseQuery(string(payload))
		payload = []byte(form.Get("payload"))
	}
	event, err := githubbot.Parse(name, payload)
	if err != nil {
		c.String(http.StatusBadRequest, "%v\n", err)
		return
	}
	outcome, err := h.OnGitHub.Receive(c.Request.Context(), guid, event)
	if err != nil {
		h.unavailable(c, err)
		return
	}
	c.String(http.StatusAccepted, "%s\n", outcome)
}
