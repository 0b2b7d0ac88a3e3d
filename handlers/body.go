package handlers

import (
	"errors"
	"io"
	"net/http"

	"github.com/gin-gonic/gin"
)

// readBody answers the request itself when it reports false.
func readBody(c *gin.Context, limit int64) ([]byte, bool) {
	var body []byte
	var err error = &http.MaxBytesError{Limit: limit}
	if c.Request.ContentLength <= limit {
		body, err = io.ReadAll(http.MaxBytesReader(c.Writer, c.Request.Body, limit))
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		c.Header("Connection", "close")
		c.String(http.StatusRequestEntityTooLarge, "the body is over the limit of %d MB\n", limit>>20)
	} else if err != nil {
		c.String(http.StatusBadRequest, "the body did not arrive whole\n")
	}
	return body, err == nil
}

// unavailable tells the sender that nothing was stored. The cause stays in the log.
func (h *Handlers) unavailable(c *gin.Context, err error) {
	h.Log.Error("request failed", "route", c.FullPath(), "error", err)
	c.String(http.StatusServiceUnavailable, "nothing was stored; the server's log says why\n")
}
