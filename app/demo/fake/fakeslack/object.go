package fakeslack

import "encoding/json"

// object is a JSON object of Block Kit. Reading what it lacks gives a zero value.
type object map[string]json.RawMessage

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
