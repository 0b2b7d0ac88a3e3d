package handlers

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"net/http"
	"strings"

	"github.com/gin-gonic/gin"

	"pilotfish/app/config"
	"pilotfish/app/entry/automation"
	"pilotfish/app/task"
	"pilotfish/templates"
)

const integrationLimit = 1 << 20

func (h *Handlers) integrationWebhook(c *gin.Context) {
	body, ok := readBody(c, integrationLimit)
	if !ok {
		return
	}
	// An unknown name gets the same answer as a wrong secret, so that names cannot be guessed.
	in, known := h.Config().Integration(c.Param("name"))
	if !known || !fromIntegration(in, c.Request.Header, body) {
		c.String(http.StatusUnauthorized, "unknown integration or wrong secret; send it as a bearer token, or sign the body if signature_header is set\n")
		return
	}
	outcome, err := h.Automation.Receive(c.Request.Context(), in, c.GetHeader(in.IDHeader), body)
	switch refusal, refused := errors.AsType[task.Refusal](err); {
	case refused:
		c.String(http.StatusUnprocessableEntity, "%s\n", templates.Plain(string(refusal)))
	case errors.Is(err, automation.ErrFlood):
		c.Header("Retry-After", "600")
		c.String(http.StatusTooManyRequests, "%v\n", err)
	case err != nil:
		h.unavailable(c, err)
	default:
		c.String(http.StatusAccepted, "%s\n", outcome)
	}
}

func fromIntegration(in *config.Integration, header http.Header, body []byte) bool {
	secret := []byte(strings.TrimSpace(in.Secret.Value()))
	if len(secret) == 0 {
		return false
	}
	if in.SignatureHeader == "" {
		scheme, token, _ := strings.Cut(header.Get("Authorization"), " ")
		// Digests have one length, so the time does not tell the secret's.
		got, want := sha256.Sum256([]byte(strings.TrimSpace(token))), sha256.Sum256(secret)
		return hmac.Equal(got[:], want[:]) && strings.EqualFold(scheme, "Bearer")
	}
	signature, err := hex.DecodeString(strings.TrimPrefix(header.Get(in.SignatureHeader), "sha256="))
	mac := hmac.New(sha256.New, secret)
	mac.Write(body)
	return err == nil && hmac.Equal(mac.Sum(nil), signature)
}
