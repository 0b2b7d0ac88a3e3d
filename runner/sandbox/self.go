package sandbox

import (
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

const (
	keeperLoader    = "/run/pilotfish/loader"
	keeperLibraries = "/run/pilotfish/lib"
)

var errNoInit = errors.New("this program does not call sandbox.Init at its start")

// self is how this program starts in an image that has another C library, or none.
type self struct {
	command []string
	// files maps paths in the container to the host's.
	files map[string]string
}

// findSelf gives a dynamically linked build the host's own loader and libraries, at paths that nothing else looks at.
var findSelf = sync.OnceValues(func() (self, error) {
	if !initCalled {
		return self{}, errNoInit
	}
	program, err := os.Executable()
	if err != nil {
		return self{}, err
	}
	found := self{command: []string{keeperProgram}, files: map[string]string{keeperProgram: program}}
	loader, err := loaderOf(program)
	if err != nil || loader == "" {
		return found, err
	}
	found.command = []string{keeperLoader, "--library-path", keeperLibraries, keeperProgram}
	found.files[keeperLoader] = loader
	mapped, err := os.ReadFile("/proc/self/maps")
	for line := range strings.Lines(string(mapped)) {
		if _, path, ok := strings.Cut(strings.TrimSuffix(strings.TrimSpace(line), " (deleted)"), " /"); ok {
			if name := libraryName("/" + path); name != "" {
				found.files[filepath.Join(keeperLibraries, name)] = "/" + path
			}
		}
	}
	return found, err
})

// loaderOf returns "" for a static program.
func loaderOf(program string) (string, error) {
	file, err := elf.Open(program)
	if err != nil {
		return "", fmt.Errorf("read this program's own file: %w", err)
	}
	defer file.Close()
	for _, segment := range file.Progs {
		if segment.Type == elf.PT_INTERP {
			path, err := io.ReadAll(segment.Open())
			return strings.TrimRight(string(path), "\x00"), err
		}
	}
	return "", nil
}

// libraryName is the name that programs ask for a library by, or "" for any other file.
func libraryName(path string) string {
	// Closing a database's file would drop this process's locks on it, so only libraries are opened.
	if !strings.Contains(filepath.Base(path), ".so") {
		return ""
	}
	file, err := elf.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	names, _ := file.DynString(elf.DT_SONAME)
	return strings.Join(names, "")
}
