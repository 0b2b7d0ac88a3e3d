package gateway

import (
	"bufio"
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"strings"

	"golang.org/x/net/html"
)

const (
	linkPath    = "_link/"
	crateConfig = "config.json"
	cratePath   = "_crate/"
)

var npmPackage = regexp.MustCompile(`^(@[^/]+/)?[^/]+$`)

func (reg *registry) sign(encoded string) string {
	mac := hmac.New(sha256.New, []byte(reg.linkKey))
	mac.Write([]byte(encoded))
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil)[:16])
}

// link leads through the gateway to an address that the registry named. The agent cannot make one up.
// It ends in the file's name and hash, which tools read.
func (reg *registry) link(target url.URL) string {
	tail := url.URL{Path: "/" + path.Base(target.Path), Fragment: target.Fragment}
	target.Fragment, target.User = "", nil
	encoded := base64.RawURLEncoding.EncodeToString([]byte(target.String()))
	return reg.registryURL(reg.name) + "/" + linkPath + reg.sign(encoded) + "/" + encoded + tail.String()
}

func (reg *registry) openLink(escaped string) (string, bool) {
	rest, isLink := strings.CutPrefix(escaped, linkPath)
	signature, rest, _ := strings.Cut(rest, "/")
	encoded, file, _ := strings.Cut(rest, "/")
	if !isLink || !same(signature, reg.sign(encoded)) {
		return "", false
	}
	decoded, _ := base64.RawURLEncoding.DecodeString(encoded)
	target, ok := webURL(string(decoded))
	if !ok {
		return "", false
	}
	// A package's metadata lies beside its file (PEP 658).
	if strings.HasSuffix(file, ".metadata") {
		target.Path, target.RawPath = target.Path+".metadata", target.EscapedPath()+".metadata"
	}
	return target.String(), true
}

// rewriteIndex points the links of a Python index page at the gateway.
func (reg *registry) rewriteIndex(w io.Writer, reply *http.Response) error {
	page := html.NewTokenizer(reply.Body)
	page.SetMaxBuf(1 << 20)
	for page.Next() != html.ErrorToken {
		token := page.Token()
		for i, attribute := range token.Attr {
			if token.Data != "a" || attribute.Key != "href" {
				continue
			}
			if target, err := reply.Request.URL.Parse(attribute.Val); err == nil {
				token.Attr[i].Val = reg.link(*target)
			}
		}
		if _, err := io.WriteString(w, token.String()); err != nil {
			return err
		}
	}
	return unlessEOF(page.Err())
}

// rewritePrefix replaces the start of JSON strings, and holds little of the document at a time.
func rewritePrefix(w io.Writer, r io.Reader, from, to string) error {
	reader, prefix := bufio.NewReader(r), []byte(from)
	for {
		part, err := reader.ReadSlice('"')
		if rest, ok := bytes.CutPrefix(part, prefix); ok {
			part = append([]byte(to), rest...)
		}
		if _, err := w.Write(part); err != nil {
			return err
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return unlessEOF(err)
		}
	}
}

func unlessEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// crateIndex is the config.json of a Cargo index.
type crateIndex struct {
	Download string `json:"dl"`
}

var crateFile = regexp.MustCompile(`^` + cratePath + `([\w-]+)/(\d[\w.+-]*)/([0-9a-f]{64})$`)

// serveCrate has Cargo ask the gateway for crates, and gets them from where the index says.
func (reg *registry) serveCrate(w http.ResponseWriter, r *http.Request, path string) {
	if path == crateConfig {
		writeJSON(w, http.StatusOK, crateIndex{reg.registryURL(reg.name) + "/" + cratePath + "{crate}/{version}/{sha256-checksum}"})
		return
	}
	found := crateFile.FindStringSubmatch(path)
	if found == nil {
		refuse(w, http.StatusNotFound, "this is not the address of a crate")
		return
	}
	if reg.crateURL.Load() == nil && !reg.readCrateIndex(w, r) {
		return
	}
	name := found[1]
	prefix := fmt.Sprint(len(name))
	if len(name) == 3 {
		prefix += "/" + name[:1]
	} else if len(name) > 3 {
		prefix = name[:2] + "/" + name[2:4]
	}
	reg.download(w, r, strings.NewReplacer(
		"{crate}", name, "{version}", found[2], "{sha256-checksum}", found[3], "{prefix}", prefix, "{lowerprefix}", strings.ToLower(prefix),
	).Replace(*reg.crateURL.Load()), nil)
}

func (reg *registry) readCrateIndex(w http.ResponseWriter, r *http.Request) bool {
	reply, ok := reg.fetch(r.Context(), w, http.MethodGet, reg.base.String()+crateConfig, http.Header{})
	if !ok {
		return false
	}
	defer reply.Body.Close()
	var index crateIndex
	if json.NewDecoder(io.LimitReader(reply.Body, 64<<10)).Decode(&index) != nil || index.Download == "" {
		reg.deny(w, http.StatusBadGateway, "the crates registry has no config.json. Set registries.crates.url to a sparse index")
		return false
	}
	if !strings.Contains(index.Download, "{") {
		index.Download += "/{crate}/{version}/download"
	}
	reg.crateURL.Store(&index.Download)
	return true
}
