package protocol

// Network is what the gateway lets a Run reach.
type Network struct{}
