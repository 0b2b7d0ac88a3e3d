package fakegithub

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"
)

const lfsType = "application/vnd.git-lfs+json"

func lfsID(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

// AddLFS stores a large file, and returns the pointer to commit in its place.
func (r *Repo) AddLFS(content []byte) (pointer string) {
	defer r.s.change()()
	r.lfs[lfsID(content)] = bytes.Clone(content)
	return fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize %d\n", lfsID(content), len(content))
}

// HasLFS reports whether the repository stores a large file with this content.
func (r *Repo) HasLFS(content []byte) bool {
	defer r.s.view()()
	_, stored := r.lfs[lfsID(content)]
	return stored
}

type lfsBatch struct {
	Operation string      `json:"operation,omitempty"`
	Objects   []lfsObject `json:"objects"`
}

type lfsObject struct {
	OID           string              `json:"oid"`
	Size          int                 `json:"size"`
	Authenticated bool                `json:"authenticated,omitempty"` // the link needs no credentials
	Actions       map[string]wireLink `json:"actions,omitempty"`
	Error         *lfsError           `json:"error,omitempty"`
}

type lfsError struct {
	Code    int    `json:"code,omitempty"`
	Message string `json:"message"`
}

func lfsAnswer(status int, body any) *response {
	r := answer(status, body)
	r.header.Set("Content-Type", lfsType)
	return r
}

func (s *Server) serveBatch(v visit) *response {
	if !strings.HasPrefix(v.Header.Get("Accept"), lfsType) {
		return lfsAnswer(http.StatusNotAcceptable, lfsError{Message: "Not Acceptable"})
	}
	var in lfsBatch
	if json.Unmarshal(v.body, &in) != nil || (in.Operation != "download" && in.Operation != "upload") || len(in.Objects) > 100 {
		return lfsAnswer(http.StatusUnprocessableEntity, lfsError{Message: "A batch is a download or an upload of at most 100 objects"})
	}
	uploading := in.Operation == "upload"
	r, _, refusal := s.authorizeGit(v.Request, v.parts[0], uploading)
	if refusal != nil {
		reply := lfsAnswer(refusal.status, lfsError{Message: strings.TrimSpace(refusal.body.String())})
		reply.header["Lfs-Authenticate"] = refusal.header.Values("WWW-Authenticate")
		return reply
	}
	return lfsAnswer(http.StatusOK, lfsBatch{Objects: renderAll(in.Objects, func(o lfsObject) lfsObject { return r.offerLFS(o.OID, o.Size, uploading) })})
}

func (r *Repo) offerLFS(oid string, size int, uploading bool) lfsObject {
	o := lfsObject{OID: oid, Size: size, Authenticated: true}
	content, stored := r.lfs[oid]
	switch {
	case uploading && !stored:
		o.Actions = map[string]wireLink{"upload": {r.s.signFor(http.MethodPut, "lfs/"+oid, time.Hour, func(body []byte) *response {
			if lfsID(body) != oid || len(body) != size {
				return plain(http.StatusBadRequest, "The content does not match its oid and size")
			}
			r.lfs[oid] = body
			return answer(http.StatusOK, nil)
		})}}
	case !stored:
		o.Error = &lfsError{Code: http.StatusNotFound, Message: "Object does not exist on the server"}
	case !uploading:
		o.Actions = map[string]wireLink{"download": {r.s.sign("lfs/"+oid, time.Hour, content)}}
	}
	return o
}
