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

type lfsPointer struct {
	OID  string `json:"oid"`
	Size int    `json:"size"`
}

func lfsAnswer(status int, body object) *response {
	return content(status, lfsType, string(encode(body)))
}

func (s *Server) serveBatch(v visit) *response {
	if !strings.HasPrefix(v.Header.Get("Accept"), lfsType) {
		return lfsAnswer(http.StatusNotAcceptable, object{"message": "Not Acceptable"})
	}
	var in struct {
		Operation string       `json:"operation"`
		Objects   []lfsPointer `json:"objects"`
	}
	if json.Unmarshal(v.body, &in) != nil || (in.Operation != "download" && in.Operation != "upload") || len(in.Objects) > 100 {
		return lfsAnswer(http.StatusUnprocessableEntity, object{"message": "A batch is a download or an upload of at most 100 objects"})
	}
	uploading := in.Operation == "upload"
	r, _, refusal := s.authorizeGit(v.Request, v.parts[0], uploading)
	if refusal != nil {
		reply := lfsAnswer(refusal.status, object{"message": strings.TrimSpace(refusal.body.String())})
		reply.header["Lfs-Authenticate"] = refusal.header.Values("WWW-Authenticate")
		return reply
	}
	return lfsAnswer(http.StatusOK, object{"objects": renderAll(in.Objects, func(p lfsPointer) object { return r.offerLFS(p.OID, p.Size, uploading) })})
}

func (r *Repo) offerLFS(oid string, size int, uploading bool) object {
	o := object{"oid": oid, "size": size, "authenticated": true} // its link needs no credentials
	content, stored := r.lfs[oid]
	switch {
	case uploading && !stored:
		o["actions"] = object{"upload": linkTo(r.s.signFor(http.MethodPut, "lfs/"+oid, time.Hour, func(body []byte) *response {
			if lfsID(body) != oid || len(body) != size {
				return plain(http.StatusBadRequest, "The content does not match its oid and size")
			}
			r.lfs[oid] = body
			return answer(http.StatusOK, nil)
		}))}
	case !stored:
		o["error"] = object{"code": http.StatusNotFound, "message": "Object does not exist on the server"}
	case !uploading:
		o["actions"] = object{"download": linkTo(r.s.sign("lfs/"+oid, time.Hour, content))}
	}
	return o
}
