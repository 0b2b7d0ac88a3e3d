package runner

import (
	"maps"
	"slices"
	"strings"

	"pilotfish/runner/gateway"
	"pilotfish/runner/sandbox"
)

// openRoutes starts the Run's forwards, and returns the variables that lead to them and to the gateway.
func (a *attempt) openRoutes(gate *gateway.Gateway, outlet *sandbox.Outlet) (map[string]string, error) {
	env := gate.Env()
	for _, name := range slices.Sorted(maps.Keys(a.Network.Forwards)) {
		// With no sandbox the agent dials the service itself: plain TCP has no place for
		// the Run's secret, so a port on the host's loopback would be open to every user.
		address := a.Network.Forwards[name]
		if outlet.Confined() {
			listener, inside, err := outlet.Forward()
			if err != nil {
				return nil, err
			}
			gate.Forward(name, listener)
			address = inside
		}
		env["PILOTFISH_FORWARD_"+strings.ToUpper(name)] = address
	}
	return env, nil
}
