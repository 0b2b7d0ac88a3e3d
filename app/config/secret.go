package config

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/goccy/go-yaml/ast"
)

const mask = "********"

// Secret is a value that is never printed, logged or marshalled.
type Secret struct {
	// A pointer, because fmt prints an unexported Secret field without calling its methods.
	value *string
	env   string
	file  string
}

// Literal makes a Secret from its value.
func Literal(value string) Secret { return Secret{value: &value} }

// Value is the secret itself.
func (s Secret) Value() string {
	if s.value == nil {
		return ""
	}
	return *s.value
}

// Missing is an error if the secret comes from an environment variable that is unset or empty.
func (s Secret) Missing() error {
	if s.env == "" || s.Value() != "" {
		return nil
	}
	return fmt.Errorf("the environment variable %s is unset or empty; set it where Pilotfish starts", s.env)
}

// String hides the value.
func (Secret) String() string { return mask }

// Format hides the value under every verb.
func (Secret) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, mask) }

// MarshalText hides the value from JSON, YAML and logs.
func (Secret) MarshalText() ([]byte, error) { return []byte(mask), nil }

// secretSource is the form of a secret that is kept outside the file.
type secretSource struct {
	Env  string `yaml:"env"`
	File string `yaml:"file"`
}

func (l *loader) secret(key string, node ast.Node) Secret {
	if text, ok := scalar(node); ok {
		if strings.HasPrefix(text, "${") && strings.HasSuffix(text, "}") {
			l.fail(key, "${...} is not expanded", "write {env: NAME}")
		}
		return Literal(text)
	}
	var source secretSource
	before := len(l.problems)
	if node.Type() == ast.MappingType {
		l.decodeInto(key, node, &source)
	}
	switch {
	case len(l.problems) > before:
		l.failed[key] = true
	case (source.Env == "") == (source.File == ""):
		l.fail(key, "not a secret", "write the value, {env: NAME} or {file: PATH}")
	case source.File != "":
		return l.secretFile(key, l.absolute(source.File))
	case !variableName.MatchString(source.Env):
		l.fail(key, "env is not the name of an environment variable", "write the bare name, as in {env: API_KEY}")
	default:
		value := os.Getenv(source.Env)
		return Secret{value: &value, env: source.Env}
	}
	return Secret{}
}

func (l *loader) secretFile(key, path string) Secret {
	text, err := readText(path)
	if err != nil {
		l.fail(key, err.Error(), "name a readable file; a relative path starts at the config file")
	}
	text = strings.TrimRight(text, "\n")
	return Secret{value: &text, file: path}
}
