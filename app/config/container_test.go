package config_test

import (
	"strings"
	"testing"
)

func TestContainer(t *testing.T) {
	s := newSite(t)
	c := s.load(minimal + "runner: {sandbox: container, container: {image: acme/agent:1, engine: Docker, cpus: 1.5, memory: 1.5 GiB}}\n")
	equal(t, c.Runner.Container.CPUs, 1.5)
	for keys, want := range map[string]string{
		`sandbox: container`:                                         "runner.container.image: missing",
		`container: {image: a}`:                                      "runner.container: has no effect",
		`sandbox: container, container: {image: --help}`:             "runner.container.image: missing, or not",
		`sandbox: container, container: {image: a, engine: lxc}`:     "runner.container.engine: there is no",
		`sandbox: container, container: {image: a, memory: 512}`:     "runner.container.memory: not a size",
		`sandbox: container, container: {image: a, pids: -1}`:        "runner.container.pids: less than",
		`sandbox: container, container: {image: a, cpus: 0}`:         "runner.container.cpus: 0 is no limit",
		`sandbox: container, container: {image: a}, toolchains: [b]`: "runner.toolchains: a container shows none",
	} {
		if got := s.problems(minimal + "runner: {" + keys + "}\n"); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
