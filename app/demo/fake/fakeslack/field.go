package fakeslack

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

type fieldID struct{ block, action string }

// field is an element that has an answer.
type field struct {
	fieldID
	element object
	// inInput says that it is in an input block, and dispatches that a change is sent to the app.
	inInput, required, dispatches bool
}

func (o object) fields() []field {
	if o.text("type") == "input" {
		element := o.child("element")
		return []field{{
			fieldID: fieldID{o.text("block_id"), element.text("action_id")}, element: element,
			inInput: true, required: !o.flag("optional"), dispatches: o.flag("dispatch_action"),
		}}
	}
	var fields []field
	for _, part := range o.parts() {
		if f := (field{fieldID: fieldID{o.text("block_id"), part.text("action_id")}, element: part, dispatches: true}); f.isSelect() {
			fields = append(fields, f)
		}
	}
	return fields
}

func (v View) fields() []field {
	var fields []field
	for _, block := range objects(v.Blocks) {
		fields = append(fields, block.fields()...)
	}
	return fields
}

func (f field) isSelect() bool { return f.element.text("type") == "static_select" }

func (f field) initial() string {
	return cmp.Or(f.element.text("initial_value"), f.element.child("initial_option").text("value"))
}

func (f field) option(value string) object {
	options := objects(f.element["options"])
	if i := slices.IndexFunc(options, func(option object) bool { return option.text("value") == value }); i >= 0 {
		return options[i]
	}
	return nil
}

func (f field) checkInitial() error {
	if raw := f.element["initial_option"]; raw != nil {
		if !slices.ContainsFunc(decoded[[]any](f.element["options"]), func(o any) bool { return reflect.DeepEqual(o, decoded[any](raw)) }) {
			return errors.New("initial_option must be exactly one of the options")
		}
	}
	if utf8.RuneCountInString(f.element.text("initial_value")) > f.element.number("max_length", maxInput) {
		return errors.New("initial_value must not be longer than max_length")
	}
	if f.element.text("type") == "number_input" {
		return f.check(f.initial())
	}
	return nil
}

// check refuses an answer that Slack's own form would not let a person send.
func (f field) check(answer string) error {
	switch length := utf8.RuneCountInString(answer); {
	case answer == "":
	case f.isSelect():
		if f.option(answer) == nil {
			return fmt.Errorf("the input %q has no option %q", f.block, answer)
		}
	case f.element.text("type") == "number_input":
		if !f.takesNumber(answer) {
			return fmt.Errorf("the input %q does not take the number %q", f.block, answer)
		}
	case length > f.element.number("max_length", maxInput) || length < f.element.number("min_length", 0):
		return fmt.Errorf("the input %q does not take %d characters", f.block, length)
	}
	return nil
}

func (f field) takesNumber(answer string) bool {
	number, err := strconv.ParseFloat(answer, 64)
	bound := func(name string) float64 {
		limit, _ := strconv.ParseFloat(cmp.Or(f.element.text(name), answer), 64)
		return limit
	}
	digits := "-0123456789"
	if f.element.flag("is_decimal_allowed") {
		digits += "."
	}
	return err == nil && strings.Trim(answer, digits) == "" && bound("min_value") <= number && number <= bound("max_value")
}

func (f field) state(answer string) payload {
	state := payload{"type": f.element.text("type"), "value": nil}
	if option := f.option(answer); option != nil {
		state["selected_option"] = option
	} else if answer != "" {
		state["value"] = answer
	}
	return state
}
