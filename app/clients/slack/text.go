package slack

import (
	"cmp"
	"regexp"
	"strings"
)

var (
	markup   = regexp.MustCompile(`<([^<>|]+)(?:\|([^<>]*))?>( ?)`)
	entities = strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&")
)

// plainText turns a message's text back into what was typed, without the mentions of the user self.
func plainText(text, self string) string {
	return strings.TrimSpace(entities.Replace(markup.ReplaceAllStringFunc(text, func(sequence string) string {
		parts := markup.FindStringSubmatch(sequence)
		if parts[1] == "@"+self {
			return ""
		}
		return plainMarkup(parts[1], parts[2]) + parts[3]
	})))
}

func plainMarkup(target, label string) string {
	switch sign, name := target[:1], target[1:]; {
	case sign == "@" || sign == "#":
		return sign + cmp.Or(label, name)
	case sign == "!":
		return cmp.Or(label, "@"+name)
	case label == "":
		return target
	// Slack makes links of bare names such as main.py, and of e-mail addresses.
	case target == label || target == "http://"+label || target == "mailto:"+label || target == "tel:"+label:
		return label
	}
	return label + " (" + target + ")"
}
