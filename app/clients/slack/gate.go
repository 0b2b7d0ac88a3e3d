package slack

import (
	"net/http"
	"path"
	"strconv"
	"sync"
	"time"
)

// gate sends requests, and refuses those of a method for as long as Slack has asked.
type gate struct {
	http *http.Client

	mu    sync.Mutex
	until map[string]time.Time
}

func newGate() *gate {
	// A redirect could lead a message to a host that is not Slack's.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &gate{http: &http.Client{Timeout: 30 * time.Second, CheckRedirect: stay}, until: map[string]time.Time{}}
}

// Do sends a call of the Web API, whose path ends with its method.
func (g *gate) Do(request *http.Request) (*http.Response, error) {
	return g.send(path.Base(request.URL.Path), request)
}

func (g *gate) send(method string, request *http.Request) (*http.Response, error) {
	if until := g.delay(method, time.Time{}); time.Now().Before(until) {
		return nil, &RateLimited{Until: until}
	}
	response, err := g.http.Do(request)
	if err != nil || response.StatusCode != http.StatusTooManyRequests {
		return response, err
	}
	response.Body.Close()
	wait := defaultWait
	if seconds, err := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 32); err == nil {
		wait = time.Duration(seconds) * time.Second
	}
	return nil, &RateLimited{Until: g.delay(method, time.Now().Add(wait))}
}

// delay makes a method wait at least until a time, and returns when its wait ends.
func (g *gate) delay(method string, until time.Time) time.Time {
	g.mu.Lock()
	defer g.mu.Unlock()
	if until.After(g.until[method]) {
		g.until[method] = until
	}
	return g.until[method]
}
