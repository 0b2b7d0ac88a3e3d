package dispatch

import (
	"net/netip"
	"strings"

	"pilotfish/app/config"
	"pilotfish/runner/protocol"
)

// connect tells the Assignment what its gateway may reach.
func connect(a *protocol.Assignment, cfg *config.Config, agent *config.Agent) error {
	a.Network = protocol.Network{WebTools: agent.Network.WebTools, Forwards: agent.Network.Forwards, Registries: map[string]protocol.Registry{}}
	for _, text := range agent.Network.Hosts {
		host, err := protocol.ParseHost(text)
		if err != nil {
			return err
		}
		a.Network.Hosts = append(a.Network.Hosts, host)
	}
	for _, text := range agent.Network.AllowPrivate {
		prefix, err := netip.ParsePrefix(text)
		if err != nil {
			return err
		}
		a.Network.AllowPrivate = append(a.Network.AllowPrivate, prefix)
	}
	for name, given := range cfg.Registries {
		registry := protocol.Registry{
			URL: given.URL, Token: strings.TrimSpace(given.Token.Value()), Username: given.Username, Password: given.Password.Value(),
		}
		a.Network.Registries[name] = registry
		for _, secret := range []string{registry.Token, registry.Password} {
			if secret != "" {
				a.Secrets = append(a.Secrets, secret)
			}
		}
	}
	return nil
}
