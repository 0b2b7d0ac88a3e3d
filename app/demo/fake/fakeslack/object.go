package fakeslack

import (
	"encoding/json"
	"maps"
)

// object is a JSON object of Block Kit. Reading what it lacks gives a zero value.
type object map[string]json.RawMessage

// payload is a JSON object that the stand-in sends. One that a method answers with gets "ok" added.
type payload map[string]any

// with adds fields.
func (p payload) with(more payload) payload {
	maps.Copy(p, more)
	return p
}

// trimmed takes out the empty texts, which Slack does not send.
func (p payload) trimmed() payload {
	maps.DeleteFunc(p, func(_ string, value any) bool { return value == "" })
	return p
}

func decoded[T any](raw json.RawMessage) (value T) {
	_ = json.Unmarshal(raw, &value)
	return value
}

func asObject(raw json.RawMessage) object  { return decoded[object](raw) }
func objects(raw json.RawMessage) []object { return decoded[[]object](raw) }

func (o object) child(name string) object { return asObject(o[name]) }
func (o object) text(name string) string  { return decoded[string](o[name]) }
func (o object) flag(name string) bool    { return decoded[bool](o[name]) }

func (o object) number(name string, otherwise int) int {
	if o[name] == nil {
		return otherwise
	}
	return decoded[int](o[name])
}

// parts lists a block's texts and elements in reading order.
func (o object) parts() []object {
	var parts []object
	for _, name := range []string{"label", "text", "fields", "elements", "accessory"} {
		if part := o.child(name); part != nil {
			parts = append(parts, part)
		} else {
			parts = append(parts, objects(o[name])...)
		}
	}
	return parts
}
