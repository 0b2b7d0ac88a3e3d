package fakeslack

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gorilla/websocket"
)

const (
	connectionsOpen = "apps.connections.open"
	maxSockets      = 10
	// maxAckBytes is the size from which Slack loses an acknowledgement.
	maxAckBytes = 20_000
)

type envelope struct {
	Type           string          `json:"type"`
	ID             string          `json:"envelope_id,omitempty"`
	Payload        json.RawMessage `json:"payload,omitempty"`
	AcceptsPayload bool            `json:"accepts_response_payload,omitempty"`
	Retry          int             `json:"retry_attempt,omitempty"`
	Reason         string          `json:"reason,omitempty"`
}

// socket is one Socket Mode connection.
type socket struct {
	conn   *websocket.Conn
	closed chan struct{}

	mu      sync.Mutex
	waiting map[string]chan json.RawMessage
}

// Sockets counts the app's Socket Mode connections. While there is one, nothing is sent over HTTP.
func (s *Server) Sockets() (count int) {
	s.locked(func() { count = len(s.sockets) })
	return count
}

// Disconnect ends every Socket Mode connection, as Slack does every few hours.
func (s *Server) Disconnect() {
	var links []*socket
	s.locked(func() { links = slices.Clone(s.sockets) })
	s.end(links)
}

// Warn tells every Socket Mode connection that it will soon be ended, and goes on using it until end is called.
func (s *Server) Warn() (end func()) {
	var links []*socket
	s.locked(func() { links = slices.Clone(s.sockets) })
	for _, link := range links {
		_ = link.write(envelope{Type: "disconnect", Reason: "warning"})
	}
	return func() { s.end(links) }
}

// DisconnectOne ends the oldest connection, with no warning.
func (s *Server) DisconnectOne() {
	var links []*socket
	s.locked(func() { links = slices.Clone(s.sockets[:min(1, len(s.sockets))]) })
	s.end(links)
}

func (s *Server) end(links []*socket) {
	s.locked(func() {
		s.sockets = slices.DeleteFunc(s.sockets, func(link *socket) bool { return slices.Contains(links, link) })
	})
	for _, link := range links {
		_ = link.write(envelope{Type: "disconnect", Reason: "refresh_requested"})
		link.conn.Close()
	}
}

func (s *Server) openConnection(url.Values) (payload, error) {
	ticket := s.newID("ticket.")
	s.tickets[ticket] = true
	return payload{"url": "ws" + strings.TrimPrefix(s.http.URL, "http") + "/link/" + ticket}, nil
}

func (s *Server) serveSocket(w http.ResponseWriter, r *http.Request) {
	var admitted bool
	s.locked(func() {
		admitted = s.tickets[r.PathValue("ticket")] && len(s.sockets) < maxSockets
		delete(s.tickets, r.PathValue("ticket"))
	})
	if !admitted {
		http.Error(w, "the ticket is used or unknown, or the app has too many connections", http.StatusForbidden)
		return
	}
	// Slack's own clients name its API as their origin.
	conn, err := (&websocket.Upgrader{CheckOrigin: func(*http.Request) bool { return true }}).Upgrade(w, r, nil)
	if err != nil {
		return
	}
	defer conn.Close()
	link := &socket{conn: conn, closed: make(chan struct{}), waiting: map[string]chan json.RawMessage{}}
	if link.write(envelope{Type: "hello"}) != nil {
		return
	}
	s.locked(func() {
		s.sockets = append(s.sockets, link)
		s.notify()
	})
	go link.ping()
	link.readAcks()
	s.locked(func() {
		s.sockets = slices.DeleteFunc(s.sockets, func(other *socket) bool { return other == link })
		s.notify()
	})
}

func (k *socket) write(e envelope) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	return errors.Join(k.conn.SetWriteDeadline(time.Now().Add(patience)), k.conn.WriteJSON(e))
}

// ping shows the app that the connection is alive, as Slack does.
func (k *socket) ping() {
	for k.conn.WriteControl(websocket.PingMessage, nil, time.Now().Add(patience)) == nil {
		time.Sleep(10 * time.Second)
	}
}

func (k *socket) readAcks() {
	defer close(k.closed)
	for {
		_, frame, err := k.conn.ReadMessage()
		if err != nil {
			return
		}
		ack := decoded[envelope](frame)
		k.mu.Lock()
		if waiter := k.waiting[ack.ID]; waiter != nil && len(frame) < maxAckBytes {
			waiter <- ack.Payload
			delete(k.waiting, ack.ID)
		}
		k.mu.Unlock()
	}
}

// exchange sends an envelope and returns the payload of its acknowledgement.
func (k *socket) exchange(e envelope) ([]byte, error) {
	ack := make(chan json.RawMessage, 1)
	k.mu.Lock()
	k.waiting[e.ID] = ack
	k.mu.Unlock()
	if err := k.write(e); err != nil {
		return nil, err
	}
	select {
	case body := <-ack:
		return body, nil
	case <-time.After(patience):
		return nil, fmt.Errorf("the app did not acknowledge within %s", patience)
	case <-k.closed:
		if len(ack) > 0 {
			return <-ack, nil
		}
		return nil, errors.New("the socket closed before the app acknowledged")
	}
}
