package testenv

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
)

// PodmanArgs let containers start also where crun, or raising a resource limit, does not work.
var PodmanArgs = []string{"--runtime=runc", "--ulimit=nofile=1024:1024", "--ulimit=nproc=1024:1024"}

var (
	imagePrograms = strings.Fields("sh bash env git base64 cat chmod cp cut grep head id ls mkdir mkfifo rm sed setsid sleep tail touch tr uname")
	libraryPath   = regexp.MustCompile(`(/\S+) \(0x`)
)

// Image needs Podman, and returns an image of the host's shell, git and a few tools.
func Image(t testing.TB) string {
	t.Helper()
	return needImage(t, toolsImage)
}

// EmptyImage is an image with no program and no C library.
func EmptyImage(t testing.TB) string {
	t.Helper()
	return needImage(t, func() (string, error) { return importImage(nil) })
}

func needImage(t testing.TB, image func() (string, error)) string {
	t.Helper()
	Program(t, "podman")
	Program(t, "runc")
	_, err := toolsImage()
	if err != nil {
		Missing(t, "needs a Podman that can run containers with limits: "+err.Error())
	}
	name, err := image()
	if err != nil {
		t.Fatal(err)
	}
	return name
}

var toolsImage = sync.OnceValues(func() (string, error) {
	helpers, err := printed(exec.Command("git", "--exec-path"))
	if err != nil {
		return "", err
	}
	remote := filepath.Join(helpers, "git-remote-http")
	files := map[string]string{remote: remote}
	for _, name := range imagePrograms {
		if files["/usr/bin/"+name], err = exec.LookPath(name); err != nil {
			return "", err
		}
	}
	// ldd fails for a static program, and still lists the others' libraries.
	linked, _ := exec.Command("ldd", slices.Collect(maps.Values(files))...).Output()
	for _, match := range libraryPath.FindAllStringSubmatch(string(linked), -1) {
		files[match[1]] = match[1]
		// Claude Code links these parts of the C library too.
		for _, name := range []string{"librt.so.1", "libpthread.so.0", "libdl.so.2", "libm.so.6"} {
			if path := filepath.Join(filepath.Dir(match[1]), name); filepath.Base(match[1]) == "libc.so.6" {
				files[path] = path
			}
		}
	}
	image, err := importImage(files)
	if err != nil {
		return "", err
	}
	_, err = printed(exec.Command("podman", slices.Concat([]string{"run", "--rm", "--network=none", "--cpus=1", "--pids-limit=64"}, PodmanArgs,
		[]string{image, "sh", "-c", "cat /sys/fs/cgroup/pids.max || cat /sys/fs/cgroup/pids/pids.max"})...))
	return image, err
})

// importImage names the image after its content, so later tests find it made. files maps its paths to the host's.
func importImage(files map[string]string) (string, error) {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	// The writer keeps its first error for Close.
	_ = w.WriteHeader(&tar.Header{Typeflag: tar.TypeSymlink, Name: "bin", Linkname: "usr/bin"})
	for _, path := range slices.Sorted(maps.Keys(files)) {
		content, err := os.ReadFile(files[path])
		if err != nil {
			return "", err
		}
		_ = w.WriteHeader(&tar.Header{Name: path[1:], Mode: 0o755, Size: int64(len(content))})
		_, _ = w.Write(content)
	}
	if err := w.Close(); err != nil {
		return "", err
	}
	name := fmt.Sprintf("localhost/pilotfish-test:%.8x", sha256.Sum256(archive.Bytes()))
	if exec.Command("podman", "image", "exists", name).Run() == nil {
		return name, nil
	}
	cmd := exec.Command("podman", "import", "--quiet", "--change", "ENV PATH=/usr/bin", "-", name)
	cmd.Stdin = &archive
	_, err := printed(cmd)
	return name, err
}

func printed(cmd *exec.Cmd) (string, error) {
	out, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s: %w: %s", cmd.Args[0], err, out)
	}
	return strings.TrimSpace(string(out)), nil
}
