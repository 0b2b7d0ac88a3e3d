package handlers

import (
	"context"
	"net/http"
	"time"

	"github.com/gin-gonic/gin"
)

// Drain has /readyz turn a load balancer away. Every route still works.
func (h *Handlers) Drain() { h.draining.Store(true) }

func (h *Handlers) ready(c *gin.Context) {
	ctx, cancel := context.WithTimeout(c.Request.Context(), 2*time.Second)
	defer cancel()
	if h.draining.Load() || h.Stopping.Err() != nil {
		c.String(http.StatusServiceUnavailable, "the server is shutting down\n")
	} else if err := h.Store.Ping(ctx); err != nil {
		h.Log.Warn("not ready", "error", err)
		c.String(http.StatusServiceUnavailable, "the database does not answer\n")
	} else {
		c.String(http.StatusOK, "ok\n")
	}
}
