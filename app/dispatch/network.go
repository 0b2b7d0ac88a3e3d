package dispatch

import (
	"pilotfish/app/config"
	"pilotfish/runner/protocol"
)

func connect(*protocol.Assignment, *config.Config, *config.Agent) error { return nil }
