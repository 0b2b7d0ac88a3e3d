package runner

import (
	"context"
	"fmt"
	"sync"
	"time"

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
	mu     sync.Mutex
	queue  []sizedEvent
	bytes  int
	count  int
	added  chan struct{}
	freed  chan struct{}
	closed chan struct{}

	// total counts the bytes of every event, sent or not.
	total int
	// overflow is called once, when the Trace reaches its limit. It is set before the first add.
	overflow   func()
	overflowed bool
}

type sizedEvent struct {
	trace.Event
	size int
}

func newTraceBuffer() *traceBuffer {
	return &traceBuffer{added: make(chan struct{}, 1), freed: make(chan struct{}, 1), closed: make(chan struct{})}
}

func notify(signal chan struct{}) {
	select {
	case signal <- struct{}{}:
	default:
	}
}

// add blocks while the buffer is full, which in turn blocks the CLI's output, so no event is lost.
// Once ctx ends the CLI is being killed, and its last lines need not wait.
func (b *traceBuffer) add(ctx context.Context, event trace.Event, size int) {
	b.enqueue(event, size)
	notify(b.added)
	for b.full() && ctx.Err() == nil {
		select {
		case <-b.freed:
		case <-ctx.Done():
		}
	}
	// Another caller may be waiting too.
	notify(b.freed)
}

// enqueue ends a Trace that is at its limit with a warning, and drops all that comes after.
func (b *traceBuffer) enqueue(event trace.Event, size int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.overflowed {
		return
	}
	if b.overflowed = b.count == maxEvents || b.total+size > maxTraceMB<<20; b.overflowed {
		event, size = trace.Event{Kind: trace.KindWarning, Text: sentence(errTraceFull)}, 0
		b.overflow()
	}
	b.count++
	event.Seq, event.At = b.count, time.Now().UTC()
	b.queue = append(b.queue, sizedEvent{event, size})
	b.bytes += size
	b.total += size
}

func (b *traceBuffer) full() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.bytes > maxBuffered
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
		b.bytes -= b.queue[0].size
		b.queue[0] = sizedEvent{}
	}
	notify(b.freed)
	return batch, len(b.queue) > 0
}
