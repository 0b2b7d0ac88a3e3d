package fakemodel

import (
	"io"
	"maps"
	"net/http"
)

// Refusal is an error reply, byte for byte, for the forms that Fail does not have.
type Refusal struct {
	Status int
	Header http.Header
	Body   string
}

// Refuse answers every call from now on so. With nil, the scripts are played again.
func (m *Model) Refuse(refusal *Refusal) { m.refusing.Store(refusal) }

func (r *Refusal) write(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	maps.Copy(w.Header(), r.Header)
	w.WriteHeader(r.Status)
	_, _ = io.WriteString(w, r.Body)
}
