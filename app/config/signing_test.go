package config

import (
	"crypto/ed25519"
	"encoding/pem"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"
)

func TestASigningKeyIsReadAsPeopleSaveIt(t *testing.T) {
	_, key, _ := ed25519.GenerateKey(nil)
	block, err := ssh.MarshalPrivateKey(key, "")
	if err != nil {
		t.Fatal(err)
	}
	text := string(pem.EncodeToMemory(block))
	for saved, good := range map[string]bool{text: true, " " + strings.TrimSpace(text): true, strings.ReplaceAll(text, "\n", "\r\n"): true, "ssh-ed25519 AAAA": false} {
		if _, err := (&Signing{Key: Literal(saved)}).Signer(); (err == nil) != good {
			t.Errorf("%.40q: got %v", saved, err)
		}
	}
}
