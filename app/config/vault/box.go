package vault

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
)

// Box encrypts and authenticates with a key derived from some secret. It may also open what earlier keys encrypted.
type Box struct {
	// id names the first of the keys without giving it away.
	id   string
	keys []cipher.AEAD
}

// NewBox gives the same Box for the same secret.
func NewBox(secret string) (Box, error) {
	key, err := hkdf.Key(sha256.New, []byte(secret), nil, "pilotfish vault", 32)
	if err != nil {
		return Box{}, err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return Box{}, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	return Box{fmt.Sprintf("%.6x", sha256.Sum256(key)), []cipher.AEAD{aead}}, err
}

// ID names the key that Seal uses.
func (b Box) ID() string { return b.id }

// or also opens what the other Box does.
func (b Box) or(other Box) Box { return Box{b.id, slices.Concat(b.keys, other.keys)} }

// Seal binds the value to a label, so that one row's value cannot pass for another's.
// A column that stores the result must be listed in the store's sealedColumns.
func (b Box) Seal(label string, value []byte) []byte {
	return b.keys[0].Seal(nil, nil, value, []byte(label))
}

// Open fails for another key or label.
func (b Box) Open(label string, sealed []byte) ([]byte, error) {
	for _, key := range b.keys {
		if value, err := key.Open(nil, nil, sealed, []byte(label)); err == nil {
			return value, nil
		}
	}
	return nil, errors.New("it was not encrypted with this server's key")
}
