package fakeslack

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

// The types of envelope, each of which has its own URL.
const (
	interactive   = "interactive"
	eventsAPI     = "events_api"
	slashCommands = "slash_commands"
)

// deliver sends a payload over a socket if one is connected, and over HTTP otherwise. It returns the
// body of the app's acknowledgement.
func (s *Server) deliver(kind string, content any, retry int) ([]byte, error) {
	body, err := json.Marshal(content)
	if err != nil {
		return nil, err
	}
	e := envelope{Type: kind, Payload: body, Retry: retry, AcceptsPayload: kind != eventsAPI}
	var link *socket
	var target string
	var now time.Time
	s.locked(func() {
		e.ID, target, now = s.newID("envelope."), s.urls[kind], s.now()
		if len(s.sockets) > 0 {
			link = s.sockets[s.lastID%len(s.sockets)]
		}
	})
	switch {
	case link != nil:
		return link.exchange(e)
	case target == "":
		return nil, fmt.Errorf("the app has no socket and no URL for %s; call Connect", kind)
	}
	return e.post(target, now)
}

func (e envelope) post(target string, now time.Time) ([]byte, error) {
	body := []byte(e.Payload)
	switch e.Type {
	case interactive:
		body = []byte(url.Values{"payload": {string(body)}}.Encode())
	case slashCommands:
		form := url.Values{}
		for name, value := range decoded[map[string]string](e.Payload) {
			form.Set(name, value)
		}
		body = []byte(form.Encode())
	}
	request, err := http.NewRequest(http.MethodPost, target, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header, request.Close = Sign(body, now), true
	if e.Type == eventsAPI {
		request.Header.Set("Content-Type", "application/json")
	}
	if e.Retry > 0 {
		request.Header.Set("X-Slack-Retry-Num", strconv.Itoa(e.Retry))
		request.Header.Set("X-Slack-Retry-Reason", "http_timeout")
	}
	response, err := (&http.Client{Timeout: patience}).Do(request)
	if err != nil {
		return nil, fmt.Errorf("the app did not answer within %s: %w", patience, err)
	}
	defer response.Body.Close()
	body, err = io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("the app answered %s: %s", response.Status, body)
	}
	return body, err
}

// Sign returns the headers that Slack sends with a form body.
func Sign(body []byte, now time.Time) http.Header {
	timestamp := strconv.FormatInt(now.Unix(), 10)
	mac := hmac.New(sha256.New, []byte(SigningSecret))
	mac.Write(fmt.Appendf(nil, "v0:%s:%s", timestamp, body))
	return http.Header{
		"Content-Type":              {"application/x-www-form-urlencoded"},
		"X-Slack-Request-Timestamp": {timestamp},
		"X-Slack-Signature":         {fmt.Sprintf("v0=%x", mac.Sum(nil))},
	}
}
