package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"pilotfish/runner/protocol"
)

const maxLinkHops = 8

var (
	optDir = "/opt"
	// linkDirs are where an install in optDir is linked to, to be on PATH.
	linkDirs = []string{"/usr/local/bin", "/usr/bin"}
)

// installParts are what a tool needs of its folder. The rest may be a service's settings and data.
var installParts = []string{"bin", "include", "lib", "lib64", "libexec", "node_modules", "package.json", "share"}

// linkedTools shows the tools in optDir that a system folder links to, as Node.js's image does with Yarn.
func (o Options) linkedTools() (steps []mount) {
	if installs, _ := os.ReadDir(optDir); len(installs) == 0 {
		return nil
	}
	// A user with no home has / for one.
	hidden := slices.DeleteFunc(o.hidden(), func(dir string) bool { return dir == "/" })
	seen := map[string]bool{}
	show := func(step mount) {
		if !seen[step.path] {
			seen[step.path], steps = true, append(steps, step)
		}
	}
	for _, target := range knownLinks() {
		program, err := resolve(target)
		top := topInOpt(program)
		if err != nil || top == "" || o.isShared(top) || slices.ContainsFunc(hidden, func(dir string) bool { return protocol.Within(program, dir) }) {
			continue
		}
		// A link to a folder would show a service's settings and data.
		if info, err := os.Stat(program); err != nil || !info.Mode().IsRegular() || info.Mode()&0o111 == 0 {
			continue
		}
		// A link such as /opt/node often names the version in use.
		if alias := topInOpt(target); alias != top {
			if real, _ := resolve(alias); real != top {
				continue
			}
			show(mount{path: alias, args: []string{"--symlink", top, alias}})
		}
		prefixes := []string{top}
		if dir := filepath.Dir(program); filepath.Base(dir) == "bin" && dir != top {
			prefixes = append(prefixes, filepath.Dir(dir))
		}
		for _, prefix := range prefixes {
			for _, part := range installParts {
				if info, err := os.Lstat(filepath.Join(prefix, part)); err == nil && info.Mode()&fs.ModeSymlink == 0 {
					show(bind("--ro-bind", filepath.Join(prefix, part)))
				}
			}
		}
		show(bind("--ro-bind", program))
	}
	return steps
}

// scan is the last result of linksIntoOpt, which takes milliseconds, while one Run starts many sandboxes.
var scan struct {
	sync.Mutex
	at      time.Time
	targets []string
}

func knownLinks() []string {
	scan.Lock()
	defer scan.Unlock()
	if time.Since(scan.at) > 10*time.Second {
		scan.at, scan.targets = time.Now(), linksIntoOpt()
	}
	return scan.targets
}

// linksIntoOpt follows each link in linkDirs, also by way of /etc/alternatives, to its first path in optDir.
func linksIntoOpt() (targets []string) {
	for _, dir := range linkDirs {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			path := filepath.Join(dir, entry.Name())
			for hop := 0; entry.Type() == fs.ModeSymlink && hop < maxLinkHops; hop++ {
				next, err := os.Readlink(path)
				if err != nil {
					break
				}
				if !filepath.IsAbs(next) {
					next = filepath.Join(filepath.Dir(path), next)
				}
				if path = filepath.Clean(next); topInOpt(path) != "" {
					targets = append(targets, path)
					break
				}
			}
		}
	}
	return targets
}

// topInOpt is the entry of optDir that has path, or "".
func topInOpt(path string) string {
	rest, ok := strings.CutPrefix(path, optDir+"/")
	if !ok {
		return ""
	}
	name, _, _ := strings.Cut(rest, "/")
	return filepath.Join(optDir, name)
}
