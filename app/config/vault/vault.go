// Package vault keeps secrets in the database, encrypted with a key that is kept outside it.
package vault

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"pilotfish/app/store"
)

// MaxValue bounds one secret, in bytes.
const MaxValue = 64 << 10

var secretName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]{0,127}$`)

// Vault is the stored secrets.
type Vault struct {
	Store   *store.Store
	KeyFile string
}

func (v Vault) box() (Box, error) {
	key, err := os.ReadFile(v.KeyFile)
	if err != nil {
		return Box{}, fmt.Errorf("cannot read the key of the stored secrets: %w; restore the file, or correct server.key_file", err)
	}
	if len(key) < 32 {
		return Box{}, fmt.Errorf("%s is too short to be the key of the stored secrets; restore the file", v.KeyFile)
	}
	return NewBox(strings.TrimSpace(string(key)))
}

func (v Vault) makeKey() error {
	file, err := os.OpenFile(v.KeyFile, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, os.ErrExist) {
		return nil
	} else if err != nil {
		return fmt.Errorf("cannot make the key of the stored secrets: %w; set server.key_file to a path that can be written", err)
	}
	_, err = fmt.Fprintln(file, rand.Text()+rand.Text())
	return errors.Join(err, file.Sync(), file.Close())
}

// Set stores a value. The first one makes the key.
func (v Vault) Set(ctx context.Context, name, value string) error {
	switch {
	case !secretName.MatchString(name):
		return errors.New("not a name for a secret; use letters, digits and _, with no digit first")
	case strings.TrimSpace(value) == "":
		return errors.New("the value is empty; type it, or pipe it in")
	case len(value) > MaxValue:
		return fmt.Errorf("the value is over the limit of %d KB", MaxValue>>10)
	}
	// Opening the others first keeps a wrong or new key from mixing with theirs.
	others, err := v.All(ctx)
	if err == nil && len(others) == 0 {
		err = v.makeKey()
	}
	if err != nil {
		return err
	}
	box, err := v.box()
	if err != nil {
		return err
	}
	return v.Store.SaveSecret(ctx, &store.Secret{Name: name, Sealed: box.Seal(name, []byte(value)), UpdatedAt: store.Now()})
}

// All decrypts every value, by name. With none stored it needs no key.
func (v Vault) All(ctx context.Context) (map[string]string, error) {
	secrets, err := v.Store.Read(ctx).Secrets()
	if len(secrets) == 0 || err != nil {
		return nil, err
	}
	box, err := v.box()
	if err != nil {
		return nil, err
	}
	values := map[string]string{}
	for _, secret := range secrets {
		value, err := box.Open(secret.Name, secret.Sealed)
		if err != nil {
			return nil, fmt.Errorf("%s is not the key of the stored secret %s; restore the right file, or delete the secret", v.KeyFile, secret.Name)
		}
		values[secret.Name] = string(value)
	}
	return values, nil
}
