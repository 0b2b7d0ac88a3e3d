package config

import (
	"path"
	"strings"
)

// Repository has the commands for every Agent's Runs in the repositories that Name, a pattern, matches.
type Repository struct {
	Name   string   `yaml:"name"`
	Setup  []string `yaml:"setup"`
	Checks []string `yaml:"checks"`
}

// Commands gives a repository's setup and checks.
func (c *Config) Commands(repo string) (setup, checks []string) {
	for _, r := range c.Repositories {
		if ok, _ := path.Match(r.Name, strings.ToLower(repo)); ok {
			setup, checks = append(setup, r.Setup...), append(checks, r.Checks...)
		}
	}
	return setup, checks
}

func (l *loader) checkCommands(c *Config) {
	for i := range c.Repositories {
		r := &c.Repositories[i]
		r.Name = strings.ToLower(r.Name)
		l.checkRepository(itemKey("repositories", i)+".name", r.Name)
	}
}

// count gives a number its default unless it was typed, since 0 has a meaning.
func (l *loader) count(key string, n *int, standard int) {
	if !l.given(key) {
		*n = standard
	}
	if *n < 0 {
		l.fail(key, "negative", "give a number, or 0 to turn it off")
	}
}
