package config

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// The values of an MCP server's transport.
const (
	TransportHTTP = "http"
	TransportSSE  = "sse"
)

// MCPServer is one entry of an inventory.
type MCPServer struct {
	Name      string `yaml:"name"`
	URL       string `yaml:"url"`
	Transport string `yaml:"transport"`
	Token     Secret `yaml:"token"`
	Enabled   bool   `yaml:"enabled"`
}

var (
	transports = []string{TransportHTTP, TransportSSE}
	serverName = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)
)

// MCPOf lists the enabled servers of an Agent's inventories.
func (c *Config) MCPOf(agent *Agent) []MCPServer {
	var servers []MCPServer
	for _, inventory := range agent.MCPInventories {
		for _, server := range c.MCPInventories[inventory] {
			if server.Enabled {
				servers = append(servers, server)
			}
		}
	}
	return servers
}

func (l *loader) checkInventories(c *Config) {
	for inventory, servers := range c.MCPInventories {
		names := map[string]string{}
		for i := range servers {
			server, key := &servers[i], itemKey(childKey("mcp_inventories", inventory), i)
			l.checkMCPServer(key, server)
			if server.Enabled {
				l.unique(key+".name", strings.ToLower(server.Name), names, "rename one of the two, or turn it off")
			}
		}
	}
}

func (l *loader) checkMCPServer(key string, server *MCPServer) {
	server.Enabled = server.Enabled || !l.given(key+".enabled")
	switch {
	case !serverName.MatchString(server.Name):
		l.fail(key+".name", "missing, or not a name for a server", "use up to 64 letters, digits, - and _")
	case strings.EqualFold(server.Name, "pilotfish"):
		l.fail(key+".name", "this name is reserved", "choose another")
	}
	if !webURL(server.URL) {
		l.fail(key+".url", "missing, or not an http(s) URL without user or password", "write it like https://example.com/mcp, and give a credential as token")
	}
	server.Transport = cmp.Or(server.Transport, TransportHTTP)
	l.choose(key+".transport", "transport", &server.Transport, transports)
	if l.given(key + ".token") {
		l.checkRunSecret(key+".token", server.Token)
		l.checkHeaderValue(key+".token", server.Token)
	}
}

func (l *loader) checkAgentMCP(key string, agent *Agent, c *Config) {
	if l.failed["mcp_inventories"] {
		return
	}
	l.chooseEach(key, "MCP inventory", agent.MCPInventories, slices.Sorted(maps.Keys(c.MCPInventories)))
	from := map[string]string{}
	for i, inventory := range agent.MCPInventories {
		for _, server := range c.MCPInventories[inventory] {
			if !server.Enabled {
				continue
			}
			name := strings.ToLower(server.Name)
			if first, ok := from[name]; ok && first != inventory {
				l.fail(itemKey(key, i), fmt.Sprintf("the inventory %q also has a server named %q", first, server.Name), "rename one of the two, or turn it off")
			}
			from[name] = inventory
		}
	}
}
