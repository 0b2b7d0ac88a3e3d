// Package redact masks known secrets, as they are and in their common encodings.
//
// Line breaks are ignored in the search, so wrapped base64 and a key whose line endings changed are found too.
package redact

import (
	"bytes"
	"cmp"
	"io"
	"slices"
)

// Mask stands for a secret.
const Mask = "********"

// Redactor finds a fixed set of secrets. It is safe for concurrent use.
type Redactor struct {
	forms [][]byte
}

// New returns a Redactor for the secrets. Blank ones are ignored.
func New(secrets ...string) *Redactor {
	return new(Redactor).With(secrets...)
}

// With returns a Redactor that knows more secrets than r.
func (r *Redactor) With(secrets ...string) *Redactor {
	all := slices.Clone(r.forms)
	for _, secret := range secrets {
		for _, form := range forms(secret) {
			if flat := flatten([]byte(form)); len(flat) > 0 {
				all = append(all, flat)
			}
		}
	}
	slices.SortFunc(all, bytes.Compare)
	return &Redactor{forms: slices.CompactFunc(all, bytes.Equal)}
}

// String masks every secret in s. Secrets that overlap share one Mask.
func (r *Redactor) String(s string) string {
	text := []byte(s)
	flat := flatten(text)
	spans := r.find(flat, 0)
	if len(spans) == 0 {
		return s
	}
	out, _ := render(text, spans, len(flat), false)
	return string(out)
}

// Contains reports whether there is a secret in data.
func (r *Redactor) Contains(data []byte) bool {
	flat := flatten(data)
	return slices.ContainsFunc(r.forms, func(form []byte) bool { return bytes.Contains(flat, form) })
}

// Finds is Contains for a stream of any length. It stops reading at the first secret.
func (r *Redactor) Finds(in io.Reader) (bool, error) {
	longest := 0
	for _, form := range r.forms {
		longest = max(longest, len(form))
	}
	var window []byte
	for chunk := bytes.NewBuffer(nil); ; chunk.Reset() {
		n, err := chunk.ReadFrom(io.LimitReader(in, 1<<20))
		if n == 0 || err != nil {
			return false, err
		}
		window = append(window[max(0, len(window)-longest):], flatten(chunk.Bytes())...)
		if slices.ContainsFunc(r.forms, func(form []byte) bool { return bytes.Contains(window, form) }) {
			return true, nil
		}
	}
}

func isBreak(b byte) bool { return b == '\n' || b == '\r' }

func flatten(text []byte) []byte {
	return slices.DeleteFunc(bytes.Clone(text), isBreak)
}

// span is a range of flattened text.
type span struct{ start, end int }

// find returns the secrets' spans, sorted and merged. The first known bytes count as one already.
func (r *Redactor) find(flat []byte, known int) []span {
	var found []span
	if known > 0 {
		found = append(found, span{0, known})
	}
	for _, form := range r.forms {
		for from := 0; ; from++ {
			at := bytes.Index(flat[from:], form)
			if at < 0 {
				break
			}
			from += at
			found = append(found, span{from, from + len(form)})
		}
	}
	slices.SortFunc(found, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var merged []span
	for _, next := range found {
		if last := len(merged) - 1; last >= 0 && next.start < merged[last].end {
			merged[last].end = max(merged[last].end, next.end)
		} else {
			merged = append(merged, next)
		}
	}
	return merged
}

// render masks text up to the flattened position stop, and returns what is left of text.
// continued says that the first span has had its Mask.
func render(text []byte, spans []span, stop int, continued bool) (out, rest []byte) {
	out = make([]byte, 0, len(text))
	at := 0
	for i, b := range text {
		if len(spans) > 0 && at >= spans[0].end {
			spans = spans[1:]
		}
		inside := len(spans) > 0 && at > spans[0].start || at == 0 && continued
		switch {
		case !isBreak(b) && at == stop:
			return out, text[i:]
		case inside:
		case !isBreak(b) && len(spans) > 0 && at == spans[0].start:
			out = append(out, Mask...)
		default:
			out = append(out, b)
		}
		if !isBreak(b) {
			at++
		}
	}
	return out, nil
}
