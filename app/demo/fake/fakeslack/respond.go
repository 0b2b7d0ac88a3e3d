package fakeslack

import (
	"net/http"
	"net/url"
	"time"
)

const (
	maxResponses = 5
	responseLife = 30 * time.Minute
)

type responseURL struct {
	user, channel string
	issued        time.Time
	uses          int
}

func (s *Server) newResponseURL(user, channel string) string {
	id := s.newID("response.")
	s.responses[id] = &responseURL{user: user, channel: channel, issued: s.now()}
	return s.http.URL + "/hooks/" + id
}

func (s *Server) serveResponse(w http.ResponseWriter, r *http.Request) {
	args, err := readArgs(r)
	if err != nil {
		answer(w, reply{status: http.StatusBadRequest}, err)
		return
	}
	s.attempt(w, Call{"response_url", args}, func() (reply, error) { return s.respond(s.responses[r.PathValue("id")], args) })
}

// respond needs no scope, and no membership of the channel.
func (s *Server) respond(to *responseURL, args url.Values) (reply, error) {
	gone, bad := reply{status: http.StatusNotFound}, reply{status: http.StatusBadRequest}
	switch {
	case to == nil || s.now().Sub(to.issued) > responseLife:
		return gone, refuse("expired_url")
	case to.uses == maxResponses:
		return gone, refuse("used_url")
	case args.Get("response_type") != "ephemeral" || args.Get("replace_original") != "false":
		return bad, &Error{Code: "invalid_arguments", Detail: "the stand-in takes only ephemeral responses that replace nothing"}
	}
	m, err := Message{Channel: to.channel, User: BotUserID, BotID: BotID, To: to.user, Ephemeral: true}.withContent(args, maxPostText)
	if err != nil {
		return bad, err
	}
	to.uses++
	s.store(&s.ephemerals, m)
	return reply{}, nil
}
