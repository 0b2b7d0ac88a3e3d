package protocol

import "strings"

// Within reports whether path is dir or lies below it. The server picks a Computer's directory by it, and the runner checks by it.
func Within(path, dir string) bool {
	return strings.HasPrefix(path+"/", strings.TrimSuffix(dir, "/")+"/")
}
