package fakeslack

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"unicode/utf8"
)

// Surface is a place that shows blocks.
type Surface string

// The surfaces.
const (
	InMessage Surface = "message"
	InModal   Surface = "modal"
	InHome    Surface = "home"
)

const (
	maxMarkdown = 12000
	maxInput    = 3000
)

// ValidateBlocks checks a JSON array of blocks against Slack's limits. It also refuses every type
// and field that this stand-in does not know. The error is an *Error.
func ValidateBlocks(blocks json.RawMessage, surface Surface) error {
	if decoded[[]json.RawMessage](blocks) == nil {
		return refuse("invalid_blocks_format")
	}
	return invalid("invalid_blocks", blockList(surface)("/blocks", blocks))
}

// ValidateView checks a whole modal. The error is an *Error.
func ValidateView(view json.RawMessage) error {
	if len(view) > maxViewBytes {
		return refuse("view_too_large")
	}
	err := modalRule("/view", view)
	isInput := func(block object) bool { return block.text("type") == "input" }
	if modal := asObject(view); modal["submit"] == nil && slices.ContainsFunc(objects(modal["blocks"]), isInput) {
		err = errors.Join(err, violation("/view/submit", "is required with input blocks"))
	}
	return invalid("invalid_arguments", err)
}

func invalid(code string, err error) error {
	if err == nil {
		return nil
	}
	return &Error{Code: code, Detail: err.Error()}
}

var (
	identifier = chars(1, 255)
	webURL     = all(chars(1, 3000), matching(`^https?://\S+$`))
	option     = shape{"text!": plainText(75), "value!": chars(1, 150), "description": plainText(75)}.check

	button = shape{
		"text!": plainText(75), "action_id": identifier, "value": chars(1, 2000), "url": webURL,
		"style": matching(`^(primary|danger)$`), "accessibility_label": chars(1, 75),
		"confirm": shape{
			"title!": plainText(100), "text!": anyText(300), "confirm!": plainText(30), "deny!": plainText(30),
			"style": matching(`^(primary|danger)$`),
		}.check,
	}
	image       = shape{"image_url!": webURL, "alt_text!": chars(1, 2000)}
	numeral     = matching(`^-?\d+(\.\d+)?$`)
	numberInput = shape{
		"action_id": identifier, "placeholder": plainText(150), "is_decimal_allowed!": boolean, "focus_on_load": boolean,
		"initial_value": numeral, "min_value": numeral, "max_value": numeral,
	}
	selectMenu = shape{
		"action_id": identifier, "placeholder": plainText(150), "options!": list(1, 100, option), "initial_option": option,
	}
	textInput = shape{
		"action_id": identifier, "placeholder": plainText(150), "initial_value": chars(0, maxInput), "multiline": boolean,
		"min_length": between(0, maxInput), "max_length": between(1, maxInput), "focus_on_load": boolean,
	}

	homeRule = typed{"home": {
		"blocks!": blockList(InHome), "callback_id": chars(0, 255), "external_id": chars(0, 255), "private_metadata": chars(0, 3000),
	}}.check
	modalRule = typed{"modal": {
		"title!": plainText(24), "submit": plainText(24), "close": plainText(24), "blocks!": blockList(InModal),
		"callback_id": chars(0, 255), "external_id": chars(0, 255), "private_metadata": chars(0, 3000),
		"clear_on_close": boolean, "notify_on_close": boolean,
	}}.check
)

func plainShape(limit int) shape  { return shape{"text!": chars(1, limit), "emoji": boolean} }
func mrkdwnShape(limit int) shape { return shape{"text!": chars(1, limit), "verbatim": boolean} }
func plainText(limit int) rule    { return typed{"plain_text": plainShape(limit)}.check }

func anyText(limit int) rule {
	return typed{"plain_text": plainShape(limit), "mrkdwn": mrkdwnShape(limit)}.check
}

func blockList(surface Surface) rule {
	inputs := typed{"plain_text_input": textInput, "static_select": selectMenu}
	if surface == InModal {
		inputs["number_input"] = numberInput
	}
	picture := maps.Clone(image)
	picture["title"] = plainText(2000)
	blocks := typed{
		"divider": {},
		"header":  {"text!": plainText(150)},
		"image":   picture,
		"section": {
			"text": anyText(3000), "fields": list(1, 10, anyText(2000)), "expand": boolean,
			"accessory": typed{"button": button, "image": image, "static_select": selectMenu}.check,
		},
		"actions": {"elements!": all(list(1, 25, typed{"button": button, "static_select": selectMenu}.check), distinct("action_id"))},
		"context": {"elements!": list(1, 10, typed{"plain_text": plainShape(3000), "mrkdwn": mrkdwnShape(3000), "image": image}.check)},
		"input": {
			"label!": plainText(2000), "hint": plainText(2000), "optional": boolean, "dispatch_action": boolean,
			"element!": inputs.check,
		},
	}
	limit := 100
	if surface == InMessage {
		limit, blocks["markdown"] = 50, shape{"text!": chars(1, maxMarkdown)}
	}
	for _, block := range blocks {
		block["block_id"] = identifier
	}
	return all(list(0, limit, blocks.check), distinct("block_id"), content)
}

// content holds the rules that span several fields or blocks.
func content(path string, raw json.RawMessage) error {
	markdown := 0
	for i, block := range objects(raw) {
		switch kind := block.text("type"); {
		case kind == "section" && block["text"] == nil && block["fields"] == nil:
			return violation(fmt.Sprintf("%s/%d", path, i), "needs text or fields")
		case kind == "markdown":
			markdown += utf8.RuneCountInString(block.text("text"))
		}
		for _, f := range block.fields() {
			if err := f.checkInitial(); err != nil {
				return violation(fmt.Sprintf("%s/%d", path, i), "%v", err)
			}
		}
	}
	if markdown > maxMarkdown {
		return violation(path, "must have at most %d characters of markdown", maxMarkdown)
	}
	return nil
}
