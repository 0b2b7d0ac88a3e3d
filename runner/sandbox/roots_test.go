package sandbox_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pilotfish/app/test/testenv"
	"pilotfish/runner/sandbox"
)

const certificate = "-----BEGIN CERTIFICATE-----\nb3du\n-----END CERTIFICATE-----\n"

func certificateWithKey(t *testing.T) string {
	file := filepath.Join(t.TempDir(), "own.pem")
	if err := os.WriteFile(file, []byte(certificate+strings.ReplaceAll(certificate, "CERTIFICATE", "PRIVATE KEY")), 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}

func TestRootsHoldTheImagesCertificates(t *testing.T) {
	t.Parallel()
	box, err := sandbox.New("container", sandbox.Options{State: t.TempDir(), Container: sandbox.Container{
		Engine: "podman", Image: testenv.Image(t), Args: append([]string{"--volume=" + certificateWithKey(t) + ":/etc/ssl/cert.pem:ro"}, testenv.PodmanArgs...),
	}})
	if err != nil {
		t.Fatal(err)
	}
	defer box.Close()
	if roots, err := box.Roots(t.Context()); err != nil || !strings.Contains(string(roots.All), certificate) {
		t.Errorf("got %d bytes, %v", len(roots.All), err)
	}
}

func TestRootsHoldTheOperatorsCertificatesAndNoKey(t *testing.T) {
	file := certificateWithKey(t)
	for _, name := range []string{"SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"} {
		t.Setenv(name, file)
	}
	box, _ := sandbox.New("none", sandbox.Options{})
	roots, err := box.Roots(t.Context())
	if all := string(roots.All); err != nil || strings.Count(all, certificate) != 1 || strings.Contains(all, "PRIVATE KEY") || string(roots.Node) != certificate {
		t.Errorf("got %d bytes, %q for Node.js, %v", len(all), roots.Node, err)
	}
}
