package gateway

import (
	"fmt"
	"strings"
)

// Env points proxies and package tools at the Gateway. Variables outrank a repository's own settings for these tools.
func (g *Gateway) Env() map[string]string {
	proxy := strings.Replace(g.options.URL, "://", "://"+proxyUser+":"+g.secret+"@", 1)
	const loopback = "localhost,127.0.0.1,::1,0.0.0.0"
	env := map[string]string{
		"HTTP_PROXY": proxy, "HTTPS_PROXY": proxy, "NO_PROXY": loopback,
		"http_proxy": proxy, "https_proxy": proxy, "no_proxy": loopback,

		"npm_config_registry": g.options.URL + "/",
		// An audit is an upload.
		"npm_config_audit":           "false",
		"npm_config_update_notifier": "false",

		"PIP_INDEX_URL":                 g.registryURL("pypi") + "/",
		"PIP_DISABLE_PIP_VERSION_CHECK": "1",
		"UV_DEFAULT_INDEX":              g.registryURL("pypi") + "/",

		"GOPROXY": g.registryURL("go"),
		"GOSUMDB": "sum.golang.org " + g.registryURL("gosumdb"),
	}
	if _, private := g.options.Network.Registries["npm"]; private {
		// A lock file may name the private registry or the public one.
		env["npm_config_replace_registry_host"] = "always"
	}
	return env
}

// HomeFiles does the same for the tools that need a file, named relative to HOME.
func (g *Gateway) HomeFiles() map[string][]byte {
	return map[string][]byte{
		".npmrc":      fmt.Appendf(nil, "%s/:_authToken=%s\n", strings.TrimPrefix(g.options.URL, "http:"), g.secret),
		".yarnrc.yml": fmt.Appendf(nil, "npmRegistryServer: %q\nunsafeHttpWhitelist: [127.0.0.1]\n", g.registryURL("npm")),
		".cargo/config.toml": fmt.Appendf(nil, "[source.crates-io]\nreplace-with = \"pilotfish\"\n[source.pilotfish]\nregistry = \"sparse+%s/\"\n",
			g.registryURL("crates")),
		".m2/settings.xml": fmt.Appendf(nil,
			"<settings><mirrors><mirror><id>pilotfish</id><mirrorOf>central</mirrorOf><url>%s</url></mirror></mirrors></settings>\n",
			g.registryURL("maven")),
		// Over plain HTTP, pip caches only what comes from a host that it is told to trust.
		".config/pip/pip.conf": fmt.Appendf(nil, "[global]\ntrusted-host = %s\n", strings.TrimPrefix(g.options.URL, "http://")),
		// Java takes its home from the user database, not from HOME.
		".mavenrc":       []byte("MAVEN_OPTS=\"$MAVEN_OPTS -Duser.home=$HOME\"\n"),
		".gemrc":         fmt.Appendf(nil, ":sources:\n- %s/\n", g.registryURL("rubygems")),
		".bundle/config": fmt.Appendf(nil, "---\nBUNDLE_MIRROR__HTTPS://RUBYGEMS__ORG/: \"%s/\"\n", g.registryURL("rubygems")),
	}
}
