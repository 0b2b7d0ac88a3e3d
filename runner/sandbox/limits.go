package sandbox

// Container says how the mode "container" runs a Process. Only Image is required.
type Container struct {
	// Engine is "podman" or "docker". Empty means the first of them on PATH.
	Engine string
	Image  string
	// CPUs, Memory (such as "4g") and Pids limit each container. Zero values mean the defaults.
	CPUs   float64
	Memory string
	Pids   int
	// Args are added to the engine's run command.
	Args []string
}
