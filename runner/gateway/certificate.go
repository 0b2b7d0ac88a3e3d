package gateway

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"net"
	"time"
)

// certify returns a certificate for hosts, and the new authority that signed it, in PEM.
// The authority's key is dropped here, so it can never vouch for another name.
func certify(hosts []string) (tls.Certificate, []byte, error) {
	rootKey, errRoot := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	leafKey, errLeaf := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err := errors.Join(errRoot, errLeaf); err != nil {
		return tls.Certificate{}, nil, err
	}
	from, until := time.Now().Add(-time.Hour), time.Now().AddDate(1, 0, 0)
	root := &x509.Certificate{
		Subject: pkix.Name{CommonName: "Pilotfish Run " + rand.Text()}, NotBefore: from, NotAfter: until,
		// Python's strict check wants the leaf to name this key.
		SubjectKeyId: []byte(rand.Text()),
		IsCA:         true, BasicConstraintsValid: true, MaxPathLenZero: true, KeyUsage: x509.KeyUsageCertSign,
	}
	leaf := &x509.Certificate{
		Subject: pkix.Name{CommonName: "Pilotfish gateway"}, NotBefore: from, NotAfter: until,
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	for _, host := range hosts {
		if address := net.ParseIP(host); address != nil {
			leaf.IPAddresses = append(leaf.IPAddresses, address)
		} else {
			leaf.DNSNames = append(leaf.DNSNames, host)
		}
	}
	rootDER, errRoot := x509.CreateCertificate(rand.Reader, root, root, rootKey.Public(), rootKey)
	leafDER, errLeaf := x509.CreateCertificate(rand.Reader, leaf, root, leafKey.Public(), rootKey)
	return tls.Certificate{Certificate: [][]byte{leafDER}, PrivateKey: leafKey},
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: rootDER}), errors.Join(errRoot, errLeaf)
}
