package templates

import (
	"encoding/json"
	"fmt"
	"strings"
	"text/template"
	"unicode/utf16"

	"github.com/slack-go/slack"

	"pilotfish/app/markdown"
	"pilotfish/app/task"
)

// A Slack template gives one block a line. These functions make the blocks from Markdown, within Slack's limits.
var blockFuncs = template.FuncMap{
	"section": func(md string) (string, error) {
		return blockOf(md, func(text *slack.TextBlockObject) any { return slack.NewSectionBlock(text, nil, nil) })
	},
	"context": func(md string) (string, error) {
		return blockOf(md, func(text *slack.TextBlockObject) any { return slack.NewContextBlock("", text) })
	},
	"button": func(action, label string, value any, style string) slack.BlockElement {
		return slack.NewButtonBlockElement(action, fmt.Sprint(value), plainText(label, 75)).WithStyle(slack.Style(style))
	},
	"confirmed": func(button slack.BlockElement, title, question string) slack.BlockElement {
		b := button.(*slack.ButtonBlockElement)
		return b.WithConfirm(slack.NewConfirmationBlockObject(plainText(title, 100), plainText(question, 300), b.Text, plainText("Cancel", 30)))
	},
	"buttons": func(buttons ...slack.BlockElement) (string, error) { return line(slack.NewActionBlock("", buttons...)) },
	"textarea": func(id, label string) (string, error) {
		return line(slack.NewInputBlock(id, plainText(label, 2000), nil, slack.NewPlainTextInputBlockElement(nil, id).WithMultiline(true)))
	},
}

const sectionLimit = 3000

func blockOf(md string, wrap func(*slack.TextBlockObject) any) (string, error) {
	text := mrkdwn(md, sectionLimit)
	if text == "" {
		return "", nil
	}
	return line(wrap(slack.NewTextBlockObject(slack.MarkdownType, text, false, true)))
}

// mrkdwn cuts before it converts, so that no escape or link is cut in two.
func mrkdwn(md string, limit int) string {
	for room := limit; ; room = room * 2 / 3 {
		cut, shortened := markdown.Cut(md, room)
		text := strings.TrimSpace(markdown.Mrkdwn(cut))
		if shortened {
			text += "\n…"
		}
		if len(utf16.Encode([]rune(text))) <= limit {
			return text
		}
	}
}

func plainText(text string, limit int) *slack.TextBlockObject {
	for n := limit; len(utf16.Encode([]rune(text))) > limit; n-- {
		text = task.Shorten(text, n)
	}
	return slack.NewTextBlockObject(slack.PlainTextType, text, false, false)
}

func line(block any) (string, error) {
	data, err := json.Marshal(block)
	return string(data), err
}

// Blocks renders a Slack template as a JSON array.
func Blocks(name string, data any) (json.RawMessage, error) {
	text, err := Render(name, data)
	if err != nil {
		return nil, err
	}
	var blocks []json.RawMessage
	for block := range strings.Lines(text) {
		if block = strings.TrimSpace(block); block != "" {
			blocks = append(blocks, json.RawMessage(block))
		}
	}
	return json.Marshal(blocks)
}

// Card is a Slack message. Text is what its notification says.
type Card struct {
	Text   string
	Blocks json.RawMessage
}

type cardView struct {
	Run
	// Bare leaves out everything that comes from the repository or the Agent.
	Bare bool
}

// Card is the Slack message about the Run's Item.
func (v Run) Card(bare bool) (Card, error) {
	view := cardView{Run: v, Bare: bare}
	heading, err := Render("card.heading", view)
	if err != nil {
		return Card{}, err
	}
	blocks, err := Blocks("card", view)
	return Card{Text: mrkdwn(heading, 1000), Blocks: blocks}, err
}

// Modal is a Slack form. The templates <name>.title and <name>.submit give its labels,
// and its submission comes back with name as the action and with value.
func Modal(name, value string, data any) (json.RawMessage, error) {
	blocks, err := Blocks(name, data)
	if err != nil {
		return nil, err
	}
	title, err := Render(name+".title", data)
	if err != nil {
		return nil, err
	}
	submit, err := Render(name+".submit", data)
	if err != nil {
		return nil, err
	}
	return json.Marshal(struct {
		Type     string                 `json:"type"`
		Callback string                 `json:"callback_id"`
		Value    string                 `json:"private_metadata"`
		Title    *slack.TextBlockObject `json:"title"`
		Submit   *slack.TextBlockObject `json:"submit,omitempty"`
		Blocks   json.RawMessage        `json:"blocks"`
	}{"modal", name, value, plainText(title, 24), plainText(submit, 24), blocks})
}
