package fakegithub

import (
	"crypto/rand"
	"net/http"
	"time"
)

const storagePath = "/storage/"

// signedLink allows one method on one stored object for a while.
type signedLink struct {
	method  string
	expires time.Time
	serve   func(body []byte) *response
}

func (s *Server) signFor(method, name string, life time.Duration, serve func([]byte) *response) string {
	link := storagePath + name + "?expires=" + life.String() + "&signature=" + rand.Text()
	s.links[link] = signedLink{method, s.Now().Add(life), serve}
	return s.WebURL + link
}

// sign makes a link that serves content until it expires.
func (s *Server) sign(name string, life time.Duration, data []byte) string {
	return s.signFor(http.MethodGet, name, life, func([]byte) *response {
		return content(http.StatusOK, "application/octet-stream", string(data))
	})
}

func (s *Server) serveSigned(v visit) *response {
	link := s.links[v.URL.RequestURI()]
	switch {
	case v.Header.Get("Authorization") != "":
		return plain(http.StatusBadRequest, "Only one auth mechanism allowed")
	case link.method != v.Method || !s.Now().Before(link.expires):
		return plain(http.StatusForbidden, "Request has expired")
	}
	return link.serve(v.body)
}
