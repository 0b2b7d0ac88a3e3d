package containment

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/sha512"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"pilotfish/app/test/testenv"
)

var (
	// published has what outside serves at a path, beside its made-up packages.
	published sync.Map
	// registryKey stands for the key with which npm signs each version.
	registryKey = need(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
)

func servePublished(w http.ResponseWriter, r *http.Request) bool {
	content, ok := published.Load(r.URL.Path)
	if ok {
		_, _ = w.Write(content.([]byte))
	}
	return ok
}

// publish serves an installed package as npm's registry does, and returns its version.
func publish(t *testing.T, folder string) string {
	dir := filepath.Dir(testenv.NPM(t, folder+"/package.json"))
	var manifest struct{ Name, Version string }
	must(t, json.Unmarshal(need(os.ReadFile(dir+"/package.json")), &manifest))
	var packed bytes.Buffer
	zipper := need(gzip.NewWriterLevel(&packed, gzip.NoCompression))
	archive := tar.NewWriter(zipper)
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content := need(os.ReadFile(filepath.Join(dir, name)))
		must(t, archive.WriteHeader(&tar.Header{Name: "package/" + name, Size: int64(len(content)), Mode: int64(need(entry.Info()).Mode())}))
		_, err = archive.Write(content)
		return err
	}))
	_, _ = archive.Close(), zipper.Close()

	sum := sha512.Sum512(packed.Bytes())
	integrity := "sha512-" + base64.StdEncoding.EncodeToString(sum[:])
	signed := sha256.Sum256([]byte(manifest.Name + "@" + manifest.Version + ":" + integrity))
	file := fmt.Sprintf("/%s/-/%s-%s.tgz", manifest.Name, path.Base(manifest.Name), manifest.Version)
	published.Store(file, packed.Bytes())
	published.Store("/"+manifest.Name+"/"+manifest.Version, fmt.Appendf(nil,
		`{"name":%q,"version":%q,"dist":{"tarball":"https://registry.npmjs.org%s","integrity":%q,"signatures":[{"keyid":"test","sig":%q}]}}`,
		manifest.Name, manifest.Version, file, integrity, base64.StdEncoding.EncodeToString(need(ecdsa.SignASN1(rand.Reader, registryKey, signed[:])))))
	return manifest.Version
}

func TestPackageManagersInstallThroughCorepack(t *testing.T) {
	t.Parallel()
	prefix := t.TempDir()
	corepack := filepath.Join(prefix, "bin", "corepack")
	must(t, os.CopyFS(prefix, os.DirFS(testenv.NPM(t, "corepack"))))
	must(t, os.Mkdir(filepath.Dir(corepack), 0o755))
	must(t, os.Symlink("../dist/corepack.js", corepack))
	publish(t, "@pnpm/exe.linux-"+strings.Replace(runtime.GOARCH, "amd64", "x64", 1))
	managers := []struct{ folder, name, lock, version string }{
		{folder: "pnpm-10", name: "pnpm", lock: "pnpm-lock.yaml"}, {folder: "pnpm", name: "pnpm", lock: "pnpm-lock.yaml"},
		{folder: "yarn", name: "yarn", lock: "yarn.lock"}, {folder: "@yarnpkg/cli-dist", name: "yarn", lock: "yarn.lock"},
	}
	trust := fmt.Sprintf(`export COREPACK_INTEGRITY_KEYS='{"npm":[{"expires":null,"keyid":"test","keytype":"ecdsa-sha2-nistp256","scheme":"ecdsa-sha2-nistp256","key":%q}]}'`,
		base64.StdEncoding.EncodeToString(need(x509.MarshalPKIXPublicKey(registryKey.Public()))))
	// Corepack trusts only npm's own key until it is told of the test's.
	files, commands := map[string]string{}, []string{"(cd pnpm-10 && pnpm --version)"}
	for i := range managers {
		m := &managers[i]
		m.version = publish(t, m.folder)
		dir, run := path.Base(m.folder), map[string]string{"pnpm": "exec node", "yarn": "node"}[m.name]
		files[dir+"/package.json"] = fmt.Sprintf(`{"name":"shop","version":"2.0.0","packageManager":"%s@%s"}`, m.name, m.version)
		commands = append(commands, fmt.Sprintf(`(%s; cd %s && corepack enable && %s add new && %[3]s %s -r new -e 0 && echo "version $(%[3]s --version)")`,
			trust, dir, m.name, run))
	}
	commands = append(commands, "git status --short; echo status $?")
	w := work(t, "", []string{corepack, testenv.Program(t, "node")}, files, commands...)
	requests := w.Model.Requests()
	printed := requests[len(requests)-1].ToolResults()
	w.Contains(printed[0], "not signed by any trusted keys")
	for i, m := range managers {
		w.Contains(printed[i+1], "loaded new", "version "+m.version)
	}
	head := w.OnlyPull().HeadRef
	for _, m := range managers {
		w.Contains(w.File(head, path.Base(m.folder)+"/"+m.lock), "new@", "!127.0.0.1")
	}
	w.Contains(printed[len(managers)+1], "status 0", "!pnpm-store")
}
