package redact

import (
	"bytes"
	"encoding/base64"
	"net/url"
	"slices"
	"strings"
	"testing"
)

func FuzzMask(f *testing.F) {
	f.Add("made-up-key", "other", "a made-", "up-key\n", uint8(0))
	f.Add("line one\r\nline two", "two and", "line one\n", " and", uint8(2))
	f.Add("ababab", "é\"/<", "abab", "ab\xff", uint8(4))
	f.Fuzz(func(t *testing.T, secret, other, before, after string, size uint8) {
		// A secret with the Mask's own character could be spelled by a Mask.
		if strings.Contains(secret+other, "*") || len(secret+other+before+after) > 2000 {
			t.Skip()
		}
		r := New(secret, other)
		for _, form := range []string{"", secret, url.QueryEscape(secret), base64.StdEncoding.EncodeToString([]byte(secret))} {
			text := before + form + after
			masked := r.String(text)
			if r.Contains([]byte(masked)) || r.Contains([]byte(text)) != (masked != text) {
				t.Errorf("%q is masked as %q", text, masked)
			}
			if len(strings.TrimSpace(secret)) >= 8 && form != "" && strings.Contains(masked, form) {
				t.Errorf("%q is left in %q", form, masked)
			}
			var streamed bytes.Buffer
			w := r.Writer(&streamed)
			for chunk := range slices.Chunk([]byte(text), int(size)+1) {
				_, _ = w.Write(chunk)
			}
			if err := w.Close(); err != nil || streamed.String() != masked {
				t.Errorf("in pieces %q, and whole %q; error %v", &streamed, masked, err)
			}
		}
	})
}
