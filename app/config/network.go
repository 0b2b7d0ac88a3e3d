package config

// Network is what an Agent may reach beyond its model and the package registries.
type Network struct{}

// Registry replaces a public package registry.
type Registry struct{}

func (l *loader) checkNetwork(string, *Network) {}

func (l *loader) checkRegistries(*Config) {}
