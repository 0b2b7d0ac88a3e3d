package redact

import (
	"bytes"
	"io"
)

// Writer masks a stream exactly as String would mask the whole of it.
// It withholds bytes that may begin a secret until a later Write or Close decides them.
type Writer struct {
	redactor *Redactor
	out      io.Writer
	pending  []byte
	// masked counts the flattened bytes of pending that belong to a Mask already written.
	masked int
}

// Writer returns a Writer to out.
func (r *Redactor) Writer(out io.Writer) *Writer {
	return &Writer{redactor: r, out: out}
}

func (w *Writer) Write(p []byte) (int, error) {
	w.pending = append(w.pending, p...)
	flat := flatten(w.pending)
	if err := w.release(flat, w.redactor.undecided(flat)); err != nil {
		return 0, err
	}
	return len(p), nil
}

// Close writes what was withheld. It does not close the underlying writer.
func (w *Writer) Close() error {
	flat := flatten(w.pending)
	return w.release(flat, len(flat))
}

func (w *Writer) release(flat []byte, stop int) error {
	spans := w.redactor.find(flat, w.masked)
	out, rest := render(w.pending, spans, stop, w.masked > 0)
	w.pending = rest
	if stop > 0 {
		w.masked = 0
	}
	for _, secret := range spans {
		if secret.start < stop && stop < secret.end {
			w.masked = secret.end - stop
		}
	}
	if len(out) == 0 {
		return nil
	}
	_, err := w.out.Write(out)
	return err
}

// undecided returns the first position from which the rest of flat is the beginning of a secret.
func (r *Redactor) undecided(flat []byte) int {
	first := len(flat)
	for _, form := range r.forms {
		for at := max(0, len(flat)-len(form)+1); at < first; at++ {
			if bytes.HasPrefix(form, flat[at:]) {
				first = at
			}
		}
	}
	return first
}
