package gateway_test

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"pilotfish/runner/gateway"
	"pilotfish/runner/protocol"
)

// byName has an npm and a pypi registry on one host, and a client that uses the proxy and trusts only the Run's authority.
func byName(t *testing.T, server string) fixture {
	f := start(t, gateway.Options{Network: protocol.Network{Registries: map[string]protocol.Registry{
		"npm": {URL: server + "/npm", Token: "for-npm"}, "pypi": {URL: server + "/python/simple", Token: "for-pypi"},
	}}}).proxied()
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(f.Authority)
	f.client.Transport.(*http.Transport).TLSClientConfig = &tls.Config{RootCAs: roots}
	return f
}

func TestTrueNamesServeDownloads(t *testing.T) {
	server := serve(t, echo)
	f := byName(t, server)
	for address, want := range map[string]string{
		server + "/npm/a/-/a-1.0.0.tgz":                 "/npm/a/-/a-1.0.0.tgz [Bearer for-npm]",
		"https://registry.npmjs.org/@acme%2fa":          "/npm/@acme%2fa [Bearer for-npm]",
		"https://registry.yarnpkg.com/a/-/a-1.0.0.tgz":  "/npm/a/-/a-1.0.0.tgz [Bearer for-npm]",
		"https://pypi.org/simple/a/":                    "/python/simple/a/ [Bearer for-pypi]",
		server + "/python/files/a-1.0.tar.gz":           "/python/files/a-1.0.tar.gz [Bearer for-pypi]",
		server + "/python/pypi/a/1.0/json":              "/python/pypi/a/1.0/json [Bearer for-pypi]",
		server + "/blobs/a-1-py3-none-any.whl.metadata": "/blobs/a-1-py3-none-any.whl.metadata [Bearer for-pypi]",
	} {
		f.expect(200, want+" [Accept Accept-Encoding Authorization User-Agent]", "GET", address+"?data=1", "",
			"Accept", "*/*", "Cookie", "data", "Authorization", "data")
	}
}

func TestTrueNamesServeNothingElse(t *testing.T) {
	server := unreached(t)
	f := byName(t, server)
	for _, method := range []string{"PUT", "POST", "DELETE", "GET"} {
		f.expect(403, "download-only", method, "https://registry.npmjs.org/answer", "code")
	}
	f.warned("registry.npmjs.org, which is download-only")
	f.expect(403, "download-only", "PUT", server+"/python/a-1-py3-none-any.whl", "code")
	f.expect(404, "downloads only", "GET", "https://registry.yarnpkg.com/-/npm/v1/tokens", "")
	f.expect(414, "512 bytes", "GET", "https://registry.npmjs.org/"+strings.Repeat("a", 513), "")
	for _, path := range []string{
		"/api/tokens", "/python/settings", "/shop/archive/shop-1.0.tar.gz", "/python/%2e%2e/shop-1.0.zip", "/" + strings.Repeat("a", 513) + ".whl",
	} {
		f.expect(403, "not a package download", "GET", server+path, "")
	}
}

func TestListedRegistryHostIsTunneled(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "%s [%s]", r.Method, r.Header.Get("Authorization"))
	}))
	defer server.Close()
	address, hosts := named(t, server.URL)
	start(t, gateway.Options{Network: protocol.Network{
		Hosts: hosts, AllowPrivate: loopback, Registries: map[string]protocol.Registry{"npm": {URL: address, Token: "for-npm"}},
	}}).proxied().expect(200, "PUT []", "PUT", address+"/answer", "code")
}

func TestListedPublicHostDoesNotReplaceAPrivateRegistry(t *testing.T) {
	server := unreached(t)
	f := withRegistry(t, protocol.Network{Hosts: []protocol.Host{host(t, "pypi.org"), host(t, "*.yarnpkg.com")}}, server)
	for _, setting := range []string{f.Env()["PIP_INDEX_URL"], f.Env()["UV_DEFAULT_INDEX"], string(f.HomeFiles()[".yarnrc"])} {
		if !strings.Contains(setting, server+"/base") {
			t.Errorf("got %q", setting)
		}
	}
}

func TestAWildcardDoesNotOpenAPrivateRegistry(t *testing.T) {
	start(t, gateway.Options{Network: protocol.Network{
		Hosts:      []protocol.Host{host(t, "*.corp.invalid")},
		Registries: map[string]protocol.Registry{"pypi": {URL: "http://art.corp.invalid/simple", Token: "for-pypi"}},
	}}).proxied().expect(403, "download-only", "PUT", "http://art.corp.invalid/simple/a", "code")
}
