package redact

import (
	"encoding/base64"
	"encoding/json"
	"flag"
	"net/url"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func TestString(t *testing.T) {
	redactor := New("abcdef", "defghi", "", " \n", "pä/ss <\"w\"> (1)", "line one\nline two\n")
	for text, want := range map[string]string{
		"nothing\r\nhere\n":                     "nothing\r\nhere\n",
		"x abcdef\ny":                           "x ********\ny",
		"x abcdefghi y":                         "x ******** y",
		"abcdefabcdef":                          "****************",
		"\nline one\r\nline two\r\n":            "\n********\r\n",
		`"p\u00e4/ss <\"w\"> (1)"`:              `"********"`,
		`"pä/ss <\\\"w\\\"> (1)"`:               `"********"`,
		"?k=p%C3%A4%2Fss%20%3C%22w%22%3E%20(1)": "?k=********",
		"YWJj\nZGVm\n":                          "********\n",
	} {
		if got := redactor.String(text); got != want || redactor.Contains([]byte(text)) != (text != want) {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestEncodingsAreMasked(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secret := rapid.StringMatching(`k[a-z"\\/<&+?> ~é😀]{8,40}y`).Draw(t, "secret")
		redactor := New(secret)
		quoted, _ := json.Marshal(secret)
		for _, form := range []string{secret, string(quoted[1 : len(quoted)-1]), url.QueryEscape(secret), url.PathEscape(secret)} {
			if got := redactor.String("[" + form + "]"); got != "["+Mask+"]" {
				t.Fatalf("%q became %q", form, got)
			}
		}
		tail := rapid.StringN(0, 3, 3).Draw(t, "tail")
		for _, head := range []string{"", "1", "12"} {
			for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.RawURLEncoding} {
				encoded := encoding.EncodeToString([]byte(head + secret + tail))
				if got := redactor.String(encoded); len(strings.ReplaceAll(got, Mask, "")) > 10 {
					t.Fatalf("%q became %q", encoded, got)
				}
			}
		}
	})
}

func TestStreamMatchesStringAtEverySplit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		// A small alphabet makes overlaps and near misses common.
		secrets := rapid.SliceOfN(rapid.StringMatching(`[ab]{1,6}`), 1, 3).Draw(t, "secrets")
		text := rapid.StringMatching(`[aabbc\n]{0,40}`).Draw(t, "text")
		redactor := New(secrets...)
		want := redactor.String(text)
		for _, secret := range secrets {
			if strings.Contains(want, secret) {
				t.Fatalf("%q is left in %q", secret, want)
			}
		}
		splits := [][]string{strings.Split(text, "")}
		for at := range len(text) + 1 {
			splits = append(splits, []string{text[:at], text[at:]})
		}
		for _, parts := range splits {
			var got strings.Builder
			writer := redactor.Writer(&got)
			for _, part := range parts {
				_, _ = writer.Write([]byte(part))
			}
			if err := writer.Close(); err != nil || got.String() != want {
				t.Fatalf("%q gave %q, %v; want %q", parts, got.String(), err, want)
			}
		}
	})
}

func TestStreamWithholdsOnlyWhatMayBeginASecret(t *testing.T) {
	var got strings.Builder
	if _, err := New("sk-secret").Writer(&got).Write([]byte("the key is sk-se")); err != nil || got.String() != "the key is " {
		t.Fatalf("got %q, %v", got.String(), err)
	}
}
