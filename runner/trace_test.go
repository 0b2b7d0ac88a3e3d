package runner

import (
	"strings"
	"testing"
	"testing/synctest"
	"unicode/utf8"

	"pilotfish/agents/trace"
	"pilotfish/runner/redact"
)

func TestShorteningNeverSplitsASecretOrARune(t *testing.T) {
	const limit = 128
	redactor := redact.New("SECRETSECRET")
	for before := range 100 {
		text := strings.Repeat("é", before) + "SECRETSECRET\x00\xff" + strings.Repeat("€", 100-before)
		got := clean(redactor, text, limit)
		if len(got) > limit || !utf8.ValidString(got) || strings.ContainsAny(got, "ST\x00") || !strings.Contains(got, "bytes left out") {
			t.Fatalf("got %q", got)
		}
	}
}

func TestFullBufferWaitsAndLosesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const total, size = 2000, maxField
		buffer, received := newTraceBuffer(), 0
		go func() {
			defer buffer.close()
			for range total {
				buffer.add(t.Context(), trace.Event{}, size)
			}
		}()
		synctest.Wait()
		if buffered := len(buffer.queue) * size; buffered > maxBuffered {
			t.Errorf("%d bytes are buffered", buffered)
		}
		buffer.drain(t.Context(), func(batch []trace.Event) error {
			if batch[0].Seq != received+1 || len(batch)*size > maxBatch {
				t.Errorf("%d events from %d, after %d", len(batch), batch[0].Seq, received)
			}
			received += len(batch)
			return nil
		})
		if received != total {
			t.Errorf("received %d", received)
		}
	})
}
