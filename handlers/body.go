package handlers

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/gin-gonic/gin"
)

const (
	// smallBody is read without question. It is above nearly every real webhook.
	smallBody = 64 << 10
	// largeBodies bounds what all larger ones hold together, since nobody is authenticated until a body is whole.
	largeBodies = 64 << 20
	// bodyWithin is as long as any sender waits for an answer.
	bodyWithin = 30 * time.Second
)

var (
	largeHeld atomic.Int64
	errBusy   = errors.New("too many large bodies at once")
)

// rationed charges a body for its bytes as they arrive, so that announcing a length reserves nothing.
type rationed struct {
	io.Reader
	read, charged int64
}

func (r *rationed) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.read += int64(n)
	if due := r.read - smallBody - r.charged; due > 0 {
		if r.charged += due; largeHeld.Add(due) > largeBodies {
			return n, errBusy
		}
	}
	return n, err
}

// readBody answers the request itself when it reports false.
func readBody(c *gin.Context, limit int64) ([]byte, bool) {
	return readInto(c, limit, new(bytes.Buffer))
}

// readInto is readBody with a buffer that the caller may use again afterwards.
func readInto(c *gin.Context, limit int64, buffer *bytes.Buffer) ([]byte, bool) {
	var err error = &http.MaxBytesError{Limit: limit}
	if length := c.Request.ContentLength; length <= limit {
		// A test's recorder has no deadline to set.
		_ = http.NewResponseController(c.Writer).SetReadDeadline(time.Now().Add(bodyWithin))
		buffer.Grow(int(min(max(length, 0), smallBody)) + bytes.MinRead)
		body := &rationed{Reader: http.MaxBytesReader(c.Writer, c.Request.Body, limit)}
		if _, err = buffer.ReadFrom(body); body.charged > 0 {
			// What is whole is checked at once, and is then either dropped or authenticated.
			defer largeHeld.Add(-body.charged)
		}
	}
	if err == nil {
		return buffer.Bytes(), true
	}
	c.Header("Connection", "close")
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		c.String(http.StatusRequestEntityTooLarge, "the body is over the limit of %d MB\n", limit>>20)
	} else if errors.Is(err, errBusy) {
		c.String(http.StatusServiceUnavailable, "%v; send it again\n", err)
	} else {
		c.String(http.StatusBadRequest, "the body did not arrive whole within %s\n", bodyWithin)
	}
	return nil, false
}

// unavailable tells the sender that nothing was stored. The cause stays in the log.
func (h *Handlers) unavailable(c *gin.Context, err error) {
	h.Log.Error("request failed", "route", c.FullPath(), "id", c.Param("id"), "error", err)
	c.String(http.StatusServiceUnavailable, "nothing was stored; the server's log says why\n")
}
