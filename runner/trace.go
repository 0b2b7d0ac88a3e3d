package runner

import (
	"context"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"pilotfish/agents/trace"
)

const (
	// maxEvents and maxTraceMB bound a whole Trace.
	maxEvents  = 200_000
	maxTraceMB = 256
	// maxBuffered is how many bytes of events may wait for the server before the CLI has to.
	maxBuffered = 8 << 20
	maxBatch    = 512 << 10
	// batchEvery gathers a busy CLI's events into few calls.
	batchEvery = 200 * time.Millisecond
)

var errTraceFull = fmt.Errorf("the agent was stopped because its Trace reached the limit of %d events or %d MB. "+
	"Look for a loop at the end of the Trace, or ask for a smaller piece of work", maxEvents, maxTraceMB)

// traceBuffer numbers events, and keeps each until the server has it.
type traceBuffer struct {
	// room is what is left of maxBuffered.
	room   *semaphore.Weighted
	added  chan struct{}
	closed chan struct{}

	mu    sync.Mutex
	queue []sizedEvent
	count int
	// total counts the bytes of every event, sent or not.
	total int
	// overflow is called once, when the Trace reaches its limit. It is set before the first add.
	overflow   func()
	overflowed bool
}

type sizedEvent struct {
	trace.Event
	// room is what the event took of the buffer's.
	size, room int
}

func newTraceBuffer() *traceBuffer {
	return &traceBuffer{room: semaphore.NewWeighted(maxBuffered), added: make(chan struct{}, 1), closed: make(chan struct{})}
}

// add blocks while the buffer is full, which in turn blocks the CLI's output, so no event is lost.
// Once ctx ends the CLI is being killed, and its last lines need not wait.
// A Trace that is at its limit ends with a warning, and all that comes after is dropped.
func (b *traceBuffer) add(ctx context.Context, event trace.Event, size int) {
	room := min(size, maxBuffered)
	if b.room.Acquire(ctx, int64(room)) != nil {
		room = 0
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.overflowed {
		b.room.Release(int64(room))
		return
	}
	if b.overflowed = b.count == maxEvents || b.total+size > maxTraceMB<<20; b.overflowed {
		event, size = trace.Event{Kind: trace.KindWarning, Text: sentence(errTraceFull)}, 0
		b.overflow()
	}
	b.count++
	b.total += size
	event.Seq, event.At = b.count, time.Now().UTC()
	b.queue = append(b.queue, sizedEvent{event, size, room})
	select {
	case b.added <- struct{}{}:
	default:
	}
}

// close follows the last add.
func (b *traceBuffer) close() { close(b.closed) }

// drain sends batches in order, until the buffer is closed and empty, send fails or ctx ends.
func (b *traceBuffer) drain(ctx context.Context, send func([]trace.Event) error) {
	for last := false; !last; {
		select {
		case <-b.added:
		case <-b.closed:
			last = true
		case <-ctx.Done():
			return
		}
		for more := true; more; {
			var batch []trace.Event
			batch, more = b.next()
			if len(batch) > 0 && send(batch) != nil {
				return
			}
		}
		select {
		case <-time.After(batchEvery):
		case <-b.closed:
		}
	}
}

// next takes a batch, and reports whether more is waiting.
func (b *traceBuffer) next() (batch []trace.Event, more bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for size := 0; len(b.queue) > 0 && size < maxBatch; b.queue = b.queue[1:] {
		batch = append(batch, b.queue[0].Event)
		size += b.queue[0].size
		b.room.Release(int64(b.queue[0].room))
		b.queue[0] = sizedEvent{}
	}
	return batch, len(b.queue) > 0
}
