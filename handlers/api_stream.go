package handlers

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gin-gonic/gin"

	"pilotfish/app/clients/api"
	"pilotfish/app/entry/restapi"
)

const (
	streamsPerToken = 32
	tracePoll       = 250 * time.Millisecond
	// A client that takes nothing for writeWithin is dropped, or for lastWrites once the server stops.
	writeWithin = time.Minute
	lastWrites  = time.Second
)

// outlet writes a long reply, which a client cannot hold open by not reading.
type outlet struct {
	c  *gin.Context
	mu sync.Mutex
	// fixed means that the deadline is final.
	fixed bool
}

// newOutlet's second result must be called before the handler returns.
func (h *Handlers) newOutlet(c *gin.Context) (*outlet, func()) {
	o := &outlet{c: c}
	stop := context.AfterFunc(h.Stopping, func() { o.allow(lastWrites, true) })
	return o, func() {
		stop()
		o.allow(lastWrites, true)
	}
}

func (o *outlet) allow(d time.Duration, final bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.fixed {
		_ = http.NewResponseController(o.c.Writer).SetWriteDeadline(time.Now().Add(d))
		o.fixed = final
	}
}

func (o *outlet) Write(p []byte) (int, error) {
	o.allow(writeWithin, false)
	return o.c.Writer.Write(p)
}

func (h *Handlers) apiDiff(c *gin.Context, by restapi.Caller) error {
	if err := queryOf(c).done(); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(c.Request.Context())
	defer cancel()
	defer context.AfterFunc(h.Stopping, cancel)()
	scope, err := by.Scope(ctx, pathID(c))
	if err != nil {
		return err
	}
	defer h.diffs.Add(-1)
	if h.diffs.Add(1) > diffsAtOnce {
		return api.Errorf(api.Busy, "other diffs are being read; try again in a moment")
	}
	c.Header("Content-Type", "text/plain; charset=utf-8")
	c.Header("Pilotfish-Sha", scope.SHA)
	out, done := h.newOutlet(c)
	defer done()
	if err := h.Publisher.DiffOf(ctx, scope, out); err != nil && !c.Writer.Written() {
		return err
	} else if err != nil {
		// Without its last chunk, no client takes the diff for a whole one.
		h.Log.Warn("diff cut short", "run", scope.Change().RunID, "error", err)
		out.allow(-time.Second, true)
	}
	return nil
}

func (h *Handlers) apiTrace(c *gin.Context, by restapi.Caller) error {
	q := queryOf(c)
	follow := choice(q, "follow", []string{"true", "false"}) != "false"
	at, err := restapi.ParseCursor(q.text("cursor"))
	if err = cmp.Or(q.done(), err); err != nil {
		return err
	}
	counter, _ := h.streams.LoadOrStore(by.Token.ID, new(atomic.Int32))
	open := counter.(*atomic.Int32)
	defer open.Add(-1)
	if open.Add(1) > streamsPerToken {
		return api.Errorf(api.Busy, "a token may stream %d Traces at once; close one", streamsPerToken)
	}
	ctx := c.Request.Context()
	frames, more, err := by.Frames(ctx, pathID(c), &at, follow)
	if err != nil {
		return err
	}
	c.Header("Content-Type", "application/x-ndjson")
	c.Header("X-Accel-Buffering", "no")
	out, done := h.newOutlet(c)
	defer done()
	lines := json.NewEncoder(out)
	// A server that stops looks once more, since it may have waited for just this Run.
	for sent, last := (time.Time{}), false; ; {
		if len(frames) == 0 && time.Since(sent) >= api.PingEvery {
			frames = []api.Frame{{Type: api.FramePing}}
		}
		for _, frame := range frames {
			if lines.Encode(frame) != nil || frame.Type == api.FrameEnd || frame.Type == api.FrameError {
				return nil
			}
			sent = time.Now()
		}
		if c.Writer.Flush(); last {
			return nil
		}
		if !more {
			select {
			case <-ctx.Done():
				return nil
			case <-h.Stopping.Done():
			case <-time.After(tracePoll):
			}
		}
		last = h.Stopping.Err() != nil
		// The token is checked each time, so that revoking it ends the stream.
		if by, err = h.caller(c, api.ScopeRead); err == nil {
			frames, more, err = by.Frames(ctx, pathID(c), &at, follow)
		}
		if err != nil {
			frames = []api.Frame{{Type: api.FrameError, Error: h.apiError(c, err)}}
		}
	}
}
