package runner

import (
	"context"
	"sync"
	"time"

	"pilotfish/agents/trace"
)

const (
	// maxBuffered is how many bytes of events may wait for the server before the CLI has to.
	maxBuffered = 8 << 20
	maxBatch    = 512 << 10
	// batchEvery gathers a busy CLI's events into few calls.
	batchEvery = 200 * time.Millisecond
)

// traceBuffer numbers events, and keeps each until the server has it.
type traceBuffer struct {
	mu     sync.Mutex
	queue  []sizedEvent
	bytes  int
	count  int
	added  chan struct{}
	freed  chan struct{}
	closed chan struct{}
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
// It has one caller at a time. Once ctx ends the CLI is being killed, and its last lines need not wait.
func (b *traceBuffer) add(ctx context.Context, event trace.Event, size int) {
	b.mu.Lock()
	b.count++
	event.Seq, event.At = b.count, time.Now().UTC()
	b.queue = append(b.queue, sizedEvent{event, size})
	b.bytes += size
	b.mu.Unlock()
	notify(b.added)
	for b.full() && ctx.Err() == nil {
		select {
		case <-b.freed:
		case <-ctx.Done():
		}
	}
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
