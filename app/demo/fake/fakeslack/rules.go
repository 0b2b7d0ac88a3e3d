package fakeslack

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// rule checks the JSON value at a path.
type rule func(path string, raw json.RawMessage) error

func violation(path, format string, args ...any) error {
	return fmt.Errorf("%s [json-pointer:%s]", fmt.Sprintf(format, args...), path)
}

// shape lists an object's fields. The names of required ones end with "!".
type shape map[string]rule

func (s shape) check(path string, raw json.RawMessage) error {
	fields := asObject(raw)
	if fields == nil {
		return violation(path, "must be an object")
	}
	return s.checkFields(path, fields)
}

func (s shape) checkFields(path string, fields object) error {
	var errs []error
	for _, key := range slices.Sorted(maps.Keys(s)) {
		name, required := strings.CutSuffix(key, "!")
		if fields[name] != nil {
			errs = append(errs, s[key](path+"/"+name, fields[name]))
		} else if required {
			errs = append(errs, violation(path, "missing required field: %s", name))
		}
		delete(fields, name)
	}
	for name := range fields {
		errs = append(errs, violation(path, "invalid additional property: %s", name))
	}
	return errors.Join(errs...)
}

// typed picks a shape by the object's "type".
type typed map[string]shape

func (t typed) check(path string, raw json.RawMessage) error {
	fields := asObject(raw)
	s, ok := t[fields.text("type")]
	if !ok {
		return violation(path, "unsupported type: %q", fields.text("type"))
	}
	delete(fields, "type")
	return s.checkFields(path, fields)
}

func all(rules ...rule) rule {
	return func(path string, raw json.RawMessage) (err error) {
		for _, check := range rules {
			err = errors.Join(err, check(path, raw))
		}
		return err
	}
}

// value makes a rule for one JSON type.
func value[T any](want string, ok func(T) bool) rule {
	return func(path string, raw json.RawMessage) error {
		var v *T
		if json.Unmarshal(raw, &v) != nil || v == nil || !ok(*v) {
			return violation(path, "must be %s", want)
		}
		return nil
	}
}

var boolean = value("a boolean", func(bool) bool { return true })

func chars(least, most int) rule {
	return value(fmt.Sprintf("a string of %d to %d characters", least, most), func(s string) bool {
		n := utf8.RuneCountInString(s)
		return least <= n && n <= most
	})
}

func between(least, most int) rule {
	return value(fmt.Sprintf("a number from %d to %d", least, most), func(n int) bool { return least <= n && n <= most })
}

func matching(pattern string) rule {
	return value("a string that matches "+pattern, regexp.MustCompile(pattern).MatchString)
}

func list(least, most int, item rule) rule {
	size := value(fmt.Sprintf("an array of %d to %d items", least, most), func(items []json.RawMessage) bool {
		return least <= len(items) && len(items) <= most
	})
	return func(path string, raw json.RawMessage) error {
		errs := []error{size(path, raw)}
		for i, element := range decoded[[]json.RawMessage](raw) {
			errs = append(errs, item(fmt.Sprintf("%s/%d", path, i), element))
		}
		return errors.Join(errs...)
	}
}

func distinct(field string) rule {
	return func(path string, raw json.RawMessage) error {
		seen := map[string]bool{}
		for _, item := range objects(raw) {
			id := item.text(field)
			if id != "" && seen[id] {
				return violation(path, "%s %q already exists", field, id)
			}
			seen[id] = true
		}
		return nil
	}
}
