package remote

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

const identityFile = "computer.json"

// identity is what a runner keeps of having joined.
type identity struct {
	Server     string `json:"server"`
	Name       string `json:"name"`
	Credential string `json:"credential"`
	// Token is a hash, which lets the command that joined be run again.
	Token string `json:"token"`
}

func hash(token string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(token))) }

// loadIdentity gives the zero identity for a folder that has not joined.
func loadIdentity(dir string) (id identity, err error) {
	path := filepath.Join(dir, identityFile)
	text, err := os.ReadFile(path)
	if errors.Is(err, os.ErrNotExist) {
		return id, nil
	}
	if err == nil && json.Unmarshal(text, &id) != nil {
		return id, fmt.Errorf("%s is damaged; delete it, and join again", path)
	}
	return id, err
}

func (id identity) save(dir string) error {
	file, err := os.CreateTemp(dir, identityFile)
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(json.NewEncoder(file).Encode(id), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), filepath.Join(dir, identityFile))
}
