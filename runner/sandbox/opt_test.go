package sandbox_test

import (
	"os"
	"testing"

	"pilotfish/runner/sandbox"
)

func TestAToolLinkedFromOptShowsOnlyItsCode(t *testing.T) {
	top := t.TempDir()
	opt, links := top+"/opt", top+"/links"
	sandbox.UseOpt(t, opt, links)
	for _, name := range []string{"yarn-1/lib/cli.js", "yarn-1/.env", "yarn-1/etc/secret", "unlinked/bin/tool", "server/bin/tool", "server/lib/key", "flat/run", "flat/secret"} {
		write(t, opt+"/"+name, "")
	}
	write(t, opt+"/yarn-1/bin/yarn", "#!/bin/sh\ncd "+opt+" && find . -type f | sort | xargs\n")
	write(t, links+"/plain", "")
	for link, target := range map[string]string{
		opt + "/yarn": "yarn-1", links + "/yarn": "../opt/yarn/bin/yarn", links + "/tool": opt + "/server/bin/tool",
		links + "/run": opt + "/flat/run", links + "/folder": opt + "/unlinked", links + "/gone": opt + "/gone/bin/gone", links + "/loop": "loop",
	} {
		if err := os.Symlink(target, link); err != nil {
			t.Fatal(err)
		}
	}
	hidden := []string{write(t, opt+"/server/config.yaml", "")}
	if got := output(t, newBox(t, sandbox.Options{Toolchains: []string{links}, Hidden: hidden}), shell("yarn")); got != "./flat/run ./yarn-1/bin/yarn ./yarn-1/lib/cli.js" {
		t.Errorf("got %q", got)
	}
	// A toolchain that already has the tool is not mounted over.
	output(t, newBox(t, sandbox.Options{Toolchains: []string{links, opt}}), shell("yarn"))
}
