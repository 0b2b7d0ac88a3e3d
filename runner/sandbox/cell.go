package sandbox

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"pilotfish/runner/filelock"
)

const (
	cellPrefix = "pilotfish-"
	lockSuffix = ".lock"
)

// cell is the folder of one container, and has its name. Its lock tells it from that of a runner that died.
type cell struct {
	name, path string
	lock       *filelock.Lock
}

func (c *container) takeCell(name string) (*cell, error) {
	if err := os.MkdirAll(c.state, 0o700); err != nil {
		return nil, err
	}
	path := filepath.Join(c.state, name)
	lock, err := filelock.Try(path + lockSuffix)
	return &cell{name, path, lock}, err
}

func (c *container) newCell() (*cell, error) {
	made, err := c.takeCell(cellPrefix + strings.ToLower(rand.Text()))
	if err != nil {
		return nil, err
	}
	if err := os.Mkdir(made.path, 0o700); err != nil {
		made.remove()
		return nil, err
	}
	return made, nil
}

// remove leaves what it cannot remove to the next sweep.
func (c *cell) remove() {
	_, _ = os.RemoveAll(c.path), os.Remove(c.path+lockSuffix)
	c.lock.Release()
}

// label marks the containers of the runners that use this folder.
func (c *container) label() string {
	return fmt.Sprintf("pilotfish.runner=%x", sha256.Sum256([]byte(c.state)))
}

func (c *container) destroy(ctx context.Context, name string) error {
	args := []string{"rm", "--force", "--volumes", name}
	if engine, _ := c.engine(); engine == "podman" {
		args = append(args, "--time=0", "--ignore")
	}
	_, err := c.ask(ctx, args...)
	return err
}

// sweep removes the containers and cells that no living runner has locked. A container ends with its
// runner, so one remains only if the engine was killed too, or the host went down.
func (c *container) sweep(ctx context.Context) error {
	listed, err := c.ask(ctx, "ps", "--all", "--filter", "label="+c.label(), "--format", "{{.Names}}")
	exists := map[string]bool{}
	entries, _ := os.ReadDir(c.state)
	for _, entry := range entries {
		if entry.IsDir() && strings.HasPrefix(entry.Name(), cellPrefix) {
			exists[entry.Name()] = false
		}
	}
	for name := range strings.FieldsSeq(listed) {
		exists[name] = true
	}
	for name := range exists {
		left, failed := c.takeCell(name)
		if failed != nil {
			continue
		}
		if exists[name] {
			err = errors.Join(err, c.destroy(ctx, name))
		}
		left.remove()
	}
	return err
}
