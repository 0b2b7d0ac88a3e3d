package handlers_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// openRoutes read a body before they know the sender. Each has its limit.
var openRoutes = map[string]int64{githubPath: 25 << 20, "/webhooks/slack/events": 1 << 20, "/webhooks/integrations/any": 1 << 20}

var missigned = signed("ping", "guid", "another body")

// endless is a body of zeros that counts what is taken from it.
type endless struct{ taken *atomic.Int64 }

func (e endless) Read(p []byte) (int, error) {
	clear(p)
	e.taken.Add(int64(len(p)))
	return len(p), nil
}

func TestAnOversizedBodyIsNotReadPastItsLimit(t *testing.T) {
	s := newSite(t)
	for path, limit := range openRoutes {
		for length, most := range map[int64]int64{limit + 1: 0, -1: limit + 1} {
			body := endless{new(atomic.Int64)}
			request, reply := httptest.NewRequest(http.MethodPost, path, body), httptest.NewRecorder()
			request.ContentLength, request.Header = length, missigned
			s.router.ServeHTTP(reply, request)
			if reply.Code != http.StatusRequestEntityTooLarge || body.taken.Load() > most {
				t.Errorf("%s, length %d: answered %d after %d bytes", path, length, reply.Code, body.taken.Load())
			}
		}
	}
}

// stuck is the end of a body that says when it is reached, and then does not come.
type stuck struct {
	reached func()
	ended   chan struct{}
}

func (s stuck) Read([]byte) (int, error) {
	s.reached()
	<-s.ended
	return 0, io.EOF
}

func TestLargeBodiesShareOneAllowance(t *testing.T) {
	s := newSite(t)
	ended := make(chan struct{})
	var senders sync.WaitGroup
	// Three bodies of 20 MB fit in the 64, and stay there. Later ones do not.
	for i := range 6 {
		want, body, over := http.StatusUnauthorized, endless{new(atomic.Int64)}, make(chan struct{})
		if i >= 3 {
			want = http.StatusServiceUnavailable
		}
		reached := sync.OnceFunc(func() { close(over) })
		senders.Go(func() {
			defer reached()
			s.post(fmt.Sprint("body ", i), githubPath, missigned, io.MultiReader(io.LimitReader(body, 20<<20), stuck{reached, ended}), want)
		})
		if <-over; i >= 3 && body.taken.Load() > 10<<20 {
			t.Errorf("%d bytes of body %d were read", body.taken.Load(), i)
		}
	}
	s.deliver("issue_comment", "small, meanwhile", mention, http.StatusAccepted)
	close(ended)
	senders.Wait()
	s.deliver("issue_comment", "large, afterwards", mention+strings.Repeat(" ", 20<<20), http.StatusAccepted)
}

// hurried has a handler's deadline come a hundred times sooner.
type hurried struct{ http.ResponseWriter }

func (h hurried) SetReadDeadline(at time.Time) error {
	return http.NewResponseController(h.ResponseWriter).SetReadDeadline(time.Now().Add(time.Until(at) / 100))
}

func TestATrickleIsCutOff(t *testing.T) {
	s := newSite(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { s.router.ServeHTTP(hurried{w}, r) }))
	defer server.Close()
	refusal := map[string]int{githubPath + " HTTP/1.1": http.StatusUnauthorized}
	for path := range openRoutes {
		refusal[path+" HTTP/1.1\r\nX-Hub-Signature-256: "+missigned.Get("X-Hub-Signature-256")] = http.StatusBadRequest
	}
	for head, want := range refusal {
		conn, err := net.Dial("tcp", server.Listener.Addr().String())
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		_ = conn.SetDeadline(time.Now().Add(20 * time.Second))
		fmt.Fprintf(conn, "POST %s\r\nHost: localhost\r\nContent-Length: 100000\r\n\r\n", head)
		go func() {
			for range time.Tick(20 * time.Millisecond) {
				if _, err := io.WriteString(conn, " "); err != nil {
					return
				}
			}
		}()
		reply, err := http.ReadResponse(bufio.NewReader(conn), nil)
		if err != nil {
			t.Fatalf("%s: %v", head, err)
		}
		if reply.Body.Close(); reply.StatusCode != want || !reply.Close {
			t.Errorf("%s: answered %s, closing: %t", head, reply.Status, reply.Close)
		}
	}
}
