package redact

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// minFragment keeps the base64 of a very short secret from matching ordinary text.
const minFragment = 6

// forms lists the ways in which a secret is commonly written.
func forms(secret string) []string {
	bare := strings.TrimSpace(secret)
	if bare == "" {
		return nil
	}
	all := append([]string{bare}, urlForms(bare)...)
	for _, once := range jsonForms(bare) {
		// JSON that a tool printed is escaped again inside the CLI's own JSON.
		all = append(append(all, once), jsonForms(once)...)
	}
	return append(all, base64Forms(bare)...)
}

// jsonForms covers what encoders disagree on: HTML characters, characters beyond ASCII, and the slash.
func jsonForms(text string) []string {
	var all []string
	for _, escapeHTML := range []bool{false, true} {
		var buffer strings.Builder
		encoder := json.NewEncoder(&buffer)
		encoder.SetEscapeHTML(escapeHTML)
		_ = encoder.Encode(text) // a string always encodes
		form := strings.TrimSuffix(buffer.String()[1:], "\"\n")
		ascii := escapeUnicode(form)
		all = append(all, form, ascii, strings.ReplaceAll(ascii, "/", `\/`))
	}
	return all
}

func escapeUnicode(text string) string {
	var out []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		if unit < utf8.RuneSelf {
			out = append(out, byte(unit))
		} else {
			out = fmt.Appendf(out, `\u%04x`, unit)
		}
	}
	return string(out)
}

var keptByJavaScript = strings.NewReplacer("%21", "!", "%27", "'", "%28", "(", "%29", ")", "%2A", "*")

func urlForms(text string) []string {
	query := url.QueryEscape(text)
	strict := strings.ReplaceAll(query, "+", "%20")
	return []string{query, strict, url.PathEscape(text), keptByJavaScript.Replace(strict), strings.ReplaceAll(strict, "%2F", "/")}
}

// base64Forms returns the secret's own encoding and, for each of the three places where it can
// start within longer data, the characters that depend on the secret alone.
func base64Forms(text string) []string {
	var all []string
	for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.URLEncoding} {
		for shift := range 3 {
			encoded := encoding.EncodeToString(append(make([]byte, shift), text...))
			fragment := encoded[(shift*8+5)/6 : (shift+len(text))*8/6]
			if len(fragment) < minFragment {
				continue
			}
			all = append(all, fragment)
			if shift == 0 {
				all = append(all, encoded)
			}
		}
	}
	return all
}
