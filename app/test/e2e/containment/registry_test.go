package containment

import (
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	model "pilotfish/app/demo/fake/fakemodel"
	"pilotfish/app/test/e2e"
	"pilotfish/app/test/testenv"
)

const (
	privateRegistries = "registries: {npm: {url: https://" + privateHost + "/npm, token: " + registryToken + "}, " +
		"pypi: {url: https://" + privateHost + "/python/simple, token: " + registryToken + "}}\n"
	pyproject = "[project]\nname = \"shop\"\nversion = \"1.0.0\"\nrequires-python = \">=3.8\"\ndependencies = [\"old\"]\n"
)

// work has an agent run commands in a repository of files, with the installs of programs as toolchains.
func work(t *testing.T, registries string, programs []string, files map[string]string, commands ...string) *e2e.World {
	var toolchains []string
	for _, program := range programs {
		toolchains = append(toolchains, fmt.Sprintf("%q", filepath.Dir(filepath.Dir(need(filepath.EvalSymlinks(program))))))
	}
	s := setup(t, "claude")
	s.Runner, s.More, s.Repo.Files = "toolchains: ["+strings.Join(toolchains, ", ")+"]", registries, files
	files[".gitignore"] = "node_modules\n.venv\n"
	w := e2e.Start(t, s)
	var steps []model.Step
	for _, command := range commands {
		steps = append(steps, model.Shell(command))
	}
	w.Ask(w.Issue("Packages"), "add a package", steps...)
	e2e.Equal(w, "requests that should not have left", outside.strays.Load(), 0)
	return w
}

func withUV(t *testing.T) []string {
	testenv.Program(t, "/usr/bin/pip3")
	return []string{testenv.Program(t, "uv")}
}

// lockedWheel is the entry that uv writes where there is no gateway.
func lockedWheel(name string) string {
	return fmt.Sprintf(`{ url = %q, hash = "sha256:%x", size = %d, upload-time = %q }`, wheelURL(name), sha256.Sum256(wheel(name)), len(wheel(name)), uploadTime)
}

func publicLock() string {
	return fmt.Sprintf(string(need(os.ReadFile("testdata/uv.lock.txt"))), lockedWheel("old"))
}

func TestPythonToolsKeepThePublicAddresses(t *testing.T) {
	t.Parallel()
	w := work(t, "", withUV(t), map[string]string{"pyproject.toml": pyproject, "uv.lock": publicLock()},
		"uv sync --locked && rm -r .venv && uv run --no-cache python -m old && uv lock && git diff --exit-code && echo unchanged $?",
		"rm uv.lock && uv add new && uv run python -m new",
		"/usr/bin/pip3 install --target /tmp/site other && PYTHONPATH=/tmp/site python3 -m other && echo installed $?",
		"uv publish --token made-up --publish-url https://pypi.org/legacy/ $(/usr/bin/pip3 download -q -d /tmp old && ls /tmp/*.whl)")
	w.Contains(toolOutput(w), "unchanged 0", "+ new==1.0.0", "installed 0", "pypi.org, which is download-only")
	w.Contains(w.File(w.OnlyPull().HeadRef, "uv.lock"), lockedWheel("old"), lockedWheel("new"), `registry = "https://pypi.org/simple"`, "!127.0.0.1")
}

func TestPythonToolsUseAPrivateIndex(t *testing.T) {
	t.Parallel()
	index := "https://" + privateHost + "/python/simple/"
	w := work(t, privateRegistries, withUV(t), map[string]string{"pyproject.toml": pyproject, "uv.lock": publicLock()},
		"uv run python -m old && git diff --exit-code && echo unchanged $?",
		"/usr/bin/pip3 download -d /tmp other; env",
		"uv add new --default-index "+index+" && uv sync --locked --no-cache && echo installed $?")
	w.Contains(toolOutput(w), "unchanged 0", privateHost+"/python/files/other-", "installed 0", "!"+registryToken)
	w.Contains(w.File(w.OnlyPull().HeadRef, "uv.lock"), index, privateHost+"/python/files/new-", "!127.0.0.1")
}

func yarnEntry(name string) string {
	return fmt.Sprintf("%s@^1.0.0:\n  version \"1.0.0\"\n  resolved \"https://registry.yarnpkg.com/%[1]s/-/%[1]s-1.0.0.tgz#%x\"\n", name, sha1.Sum(tarball(name)))
}

func TestYarnKeepsThePublicAddresses(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "npm")
	w := work(t, "", []string{testenv.NPM(t, "yarn/bin/yarn"), testenv.Program(t, "node")},
		map[string]string{"package.json": `{"name":"shop","version":"2.0.0","dependencies":{"old":"^1.0.0"}}`, "yarn.lock": "# yarn lockfile v1\n\n" + yarnEntry("old")},
		"yarn install --frozen-lockfile && yarn add new && node -r old -r new -e 0",
		"npm publish --loglevel error --registry https://registry.npmjs.org --//registry.npmjs.org/:_authToken=made-up; echo exit $?")
	w.Contains(toolOutput(w), "loaded old", "loaded new", "exit 1", "registry.npmjs.org, which is download-only")
	w.Contains(w.File(w.OnlyPull().HeadRef, "yarn.lock"), yarnEntry("old"), yarnEntry("new"), "!127.0.0.1")
}

func TestListedHostKeepsItsOwnCertificate(t *testing.T) {
	each(t, []string{"codex", "codex" + inContainer}, func(t *testing.T, cli string) {
		s := setup(t, cli)
		s.Agent = fmt.Sprintf("network: {hosts: [%q], allow_private: [127.0.0.1/32]}", outside.Listener.Addr())
		w := e2e.Start(t, s)
		// The image has no curl, and of git's helpers only this one.
		w.Ask(w.Issue("Look around"), "call the host", model.Shell("echo list | NO_PROXY= no_proxy= git remote-http origin "+outside.URL+"/shop.git"))
		w.Contains(toolOutput(w), "refs/heads/reached")
	})
}
