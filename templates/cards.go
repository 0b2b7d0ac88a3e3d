package templates

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"

	"github.com/slack-go/slack"

	"pilotfish/app/task"
)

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
	return Message("card", cardView{Run: v, Bare: bare})
}

// Message renders a Slack template, with <name>.heading as what its notification says.
func Message(name string, view any) (Card, error) {
	heading, err := Render(name+".heading", view)
	if err != nil {
		return Card{}, err
	}
	blocks, err := Blocks(name, view)
	return Card{Text: mrkdwn(heading, 1000), Blocks: blocks}, err
}

// Modal is a Slack form. The templates <name>.title and <name>.submit give its labels,
// and its submission comes back with name as the action and with value.
func Modal(name, value string, data any) (json.RawMessage, error) {
	blocks, errBlocks := Blocks(name, data)
	title, errTitle := Render(name+".title", data)
	submit, errSubmit := Render(name+".submit", data)
	if err := cmp.Or(errBlocks, errTitle, errSubmit); err != nil {
		return nil, err
	}
	var button *slack.TextBlockObject
	if submit != "" {
		button = plainText(submit, 24)
	}
	return json.Marshal(struct {
		Type     string                 `json:"type"`
		Callback string                 `json:"callback_id"`
		Value    string                 `json:"private_metadata"`
		Title    *slack.TextBlockObject `json:"title"`
		Submit   *slack.TextBlockObject `json:"submit,omitempty"`
		Blocks   json.RawMessage        `json:"blocks"`
	}{"modal", name, value, plainText(title, 24), button, blocks})
}

// Mergeable reports whether the card offers Approve and merge.
func (v cardView) Mergeable() bool {
	return v.Change != nil && v.Change.Target.Merge && v.Pull != nil && v.Pull.Own
}

// DiffLink is where View diff leads, or "" if Slack can show the diff itself.
func (v cardView) DiffLink() string {
	switch {
	case v.Pull != nil:
		repository, _, _ := strings.Cut(v.Pull.URL, fmt.Sprintf("/pull/%d", v.Pull.Number))
		if scope := v.Scope(); scope.Kind == task.OfCommits {
			first := scope.Changes[0].Target
			return repository + "/compare/" + cmp.Or(first.Since, first.StartSHA) + "..." + v.Change.HeadSHA
		}
		return repository + "/compare/" + url.PathEscape(cmp.Or(v.Item.Base, v.Change.Target.Base)) + "..." + v.Item.SHA
	case v.Change == nil || v.Change.Preview != "":
		return ""
	case v.Bare:
		// The link to a held diff is a key to it, so a bare card leads there through GitHub.
		return cmp.Or(v.CommentURL, v.Task.URL)
	default:
		return v.DiffURL
	}
}
