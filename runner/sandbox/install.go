package sandbox

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// install is what a program needs beyond the system's folders.
type install struct {
	// program is the path to start it by.
	program string
	paths   []string
	// bins go on PATH, where a script's "env" looks for its interpreter.
	bins []string
}

func findInstall(given string) (install, error) {
	program, err := resolve(given)
	if err != nil {
		return install{}, err
	}
	found := install{program: program, paths: []string{program, installRoot(program)}}
	if isSystem(given) && isSystem(program) {
		// BusyBox and its like go by the name of the link.
		found.program = given
	}
	if interpreter := interpreterOf(program); interpreter != "" && !isSystem(interpreter) {
		bin := filepath.Dir(interpreter)
		found.bins = []string{bin}
		found.paths = append(found.paths, interpreter, bin)
		if filepath.Base(bin) == "bin" {
			found.paths = append(found.paths, resolveAll([]string{filepath.Join(bin, "..", "lib")})...)
		}
	}
	found.paths = slices.DeleteFunc(found.paths, isShared)
	return found, nil
}

func installRoot(program string) string {
	// An npm wrapper starts a binary from another package, which may lie anywhere in the tree.
	if before, _, ok := strings.Cut(program, "/node_modules/"); ok {
		return before + "/node_modules"
	}
	dir := filepath.Dir(program)
	if _, err := os.Stat(filepath.Join(dir, "..", "codex-package.json")); err == nil {
		return filepath.Dir(dir)
	}
	return dir
}

// isShared reports a folder that is far more than an install, though a program may lie in it.
func isShared(dir string) bool {
	shared := resolveAll([]string{"/tmp", os.TempDir(), os.Getenv("HOME")})
	return slices.ContainsFunc(shared, func(path string) bool { return within(path, dir) })
}

// interpreterOf returns the real path of a script's interpreter, or "" if there is none to be found.
func interpreterOf(program string) string {
	file, err := os.Open(program)
	if err != nil {
		return ""
	}
	defer file.Close()
	line, _ := bufio.NewReader(io.LimitReader(file, 256)).ReadString('\n')
	line, isScript := strings.CutPrefix(line, "#!")
	if !isScript {
		return ""
	}
	for _, word := range strings.Fields(line) {
		if filepath.Base(word) == "env" || strings.HasPrefix(word, "-") {
			continue
		}
		path, err := exec.LookPath(word)
		if err != nil {
			return ""
		}
		path, _ = resolve(path)
		return path
	}
	return ""
}
