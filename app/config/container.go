package config

import "pilotfish/runner/sandbox"

// Container is where agents run with `sandbox: container`. It converts to a sandbox.Container, which has the defaults.
type Container struct {
	Engine string   `yaml:"engine"`
	Image  string   `yaml:"image"`
	CPUs   float64  `yaml:"cpus"`
	Memory string   `yaml:"memory"`
	Pids   int      `yaml:"pids"`
	Args   []string `yaml:"args"`
}

func (l *loader) checkContainer(r *Runner) {
	const key = "runner.container"
	if r.Sandbox != SandboxContainer {
		if l.given(key) {
			l.fail(key, "has no effect with the sandbox "+r.Sandbox, "set runner.sandbox to container, or remove it")
		}
		return
	}
	for _, mistake := range sandbox.Container(r.Container).Mistakes() {
		l.fail(key+"."+mistake.Key, mistake.Cause, mistake.Fix)
	}
	// To the engines, 0 means no limit.
	const zero, fix = "0 is no limit, and a container always has one", "give a number, or remove the key for the default"
	if l.given(key+".cpus") && r.Container.CPUs == 0 {
		l.fail(key+".cpus", zero, fix)
	}
	if l.given(key+".pids") && r.Container.Pids == 0 {
		l.fail(key+".pids", zero, fix)
	}
	if len(r.Toolchains) > 0 {
		l.fail("runner.toolchains", "a container shows none of the host's toolchains", "install them in the image")
	}
}
