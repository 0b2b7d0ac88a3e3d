package vault

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
)

// Box encrypts and authenticates with a key derived from some secret.
type Box struct{ aead cipher.AEAD }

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
	return Box{aead}, err
}

// Seal binds the value to a label, so that one row's value cannot pass for another's.
func (b Box) Seal(label string, value []byte) []byte {
	return b.aead.Seal(nil, nil, value, []byte(label))
}

// Open fails for another key or label.
func (b Box) Open(label string, sealed []byte) ([]byte, error) {
	return b.aead.Open(nil, nil, sealed, []byte(label))
}
