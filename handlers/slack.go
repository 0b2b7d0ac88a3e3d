package handlers

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"github.com/gin-gonic/gin"

	"pilotfish/app/slack"
)

const (
	slackLimit = 1 << 20
	// slackPatience is within the three seconds that Slack waits for an answer.
	slackPatience = 2500 * time.Millisecond
)

func (h *Handlers) slackInteraction(c *gin.Context) {
	body, ok := readBody(c, slackLimit)
	if !ok {
		return
	}
	if err := slack.Verify(c.Request.Header, body, h.Config().Slack.SigningSecret.Value(), time.Now()); err != nil {
		c.String(http.StatusUnauthorized, "%v\n", err)
		return
	}
	form, _ := url.ParseQuery(string(body))
	interaction, err := slack.ParseInteraction([]byte(form.Get("payload")))
	if err != nil {
		c.String(http.StatusBadRequest, "%v\n", err)
		return
	}
	ctx, cancel := context.WithTimeout(c.Request.Context(), slackPatience)
	defer cancel()
	if err := h.OnSlack.Receive(ctx, interaction); err != nil {
		h.unavailable(c, err)
		return
	}
	c.Status(http.StatusOK)
}
