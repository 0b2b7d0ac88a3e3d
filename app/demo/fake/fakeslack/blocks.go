package fakeslack

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"unicode/utf8"

	"github.com/goccy/go-yaml"
	"github.com/google/jsonschema-go/jsonschema"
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
	return validate("invalid_blocks", string(surface), blocks, blocks)
}

// ValidateView checks a whole modal. The error is an *Error.
func ValidateView(view json.RawMessage) error { return validateView("modal_view", view) }

func validateView(kind string, view json.RawMessage) error {
	if len(view) > maxViewBytes {
		return refuse("view_too_large")
	}
	return validate("invalid_arguments", kind, view, asObject(view)["blocks"])
}

// validate checks a value against one of the schema's properties, and then the blocks in it.
func validate(code, kind string, value, blocks json.RawMessage) error {
	if err := cmp.Or(schema().Validate(map[string]any{kind: decoded[any](value)}), checkTogether(objects(blocks))); err != nil {
		return &Error{Code: code, Detail: err.Error()}
	}
	return nil
}

//go:embed blockkit.yaml
var blockKit []byte

// schema is read at first use, since every start of the program would otherwise pay for it.
var schema = sync.OnceValue(func() *jsonschema.Resolved {
	text, errYAML := yaml.YAMLToJSON(blockKit)
	resolved, err := decoded[*jsonschema.Schema](text).Resolve(nil)
	if err := errors.Join(errYAML, err); err != nil {
		panic(err)
	}
	return resolved
})

// checkTogether has the rules that span several fields or blocks.
func checkTogether(blocks []object) error {
	markdown, errs := 0, []error{distinct(blocks, "block_id")}
	for _, block := range blocks {
		if block.text("type") == "markdown" {
			markdown += utf8.RuneCountInString(block.text("text"))
		}
		errs = append(errs, distinct(objects(block["elements"]), "action_id"))
		for _, f := range block.fields() {
			errs = append(errs, f.checkInitial())
		}
	}
	if markdown > maxMarkdown {
		errs = append(errs, fmt.Errorf("the blocks may have at most %d characters of markdown", maxMarkdown))
	}
	return errors.Join(errs...)
}

func distinct(items []object, field string) error {
	seen := map[string]bool{}
	for _, item := range items {
		id := item.text(field)
		if id != "" && seen[id] {
			return fmt.Errorf("%s %q already exists", field, id)
		}
		seen[id] = true
	}
	return nil
}
