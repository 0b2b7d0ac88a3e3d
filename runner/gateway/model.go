package gateway

import (
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"path"
	"strings"

	"golang.org/x/net/http/httpguts"
)

// modelRoute swaps the placeholder for the real key, toward the provider alone.
type modelRoute struct {
	upstream      *url.URL
	variable, key string
	placeholder   string
	fail          func(error)
	proxy         *httputil.ReverseProxy
}

// providerError is the part of an error reply that Anthropic and OpenAI share.
type providerError struct {
	Error struct {
		Message string `json:"message"`
	} `json:"error"`
}

// errKeyRefused stands in for the provider's own reply, which may quote the key.
var errKeyRefused = errors.New("the model provider refused the key")

func newModelRoute(options Options, placeholder string, transport http.RoundTripper) (*modelRoute, error) {
	runtime := options.Runtime
	upstream, err := url.Parse(runtime.BaseURL)
	if err != nil || upstream.Host == "" || upstream.Scheme != "http" && upstream.Scheme != "https" {
		return nil, fmt.Errorf("the setting runtimes.%s.base_url must be an http or https address", runtime.Name)
	}
	key := strings.TrimSpace(runtime.Key)
	if key == "" || !httpguts.ValidHeaderFieldValue(key) {
		return nil, fmt.Errorf("%s is empty or is not a single line: set it to the model provider's key", runtime.KeyVariable)
	}
	m := &modelRoute{upstream: upstream, variable: runtime.KeyVariable, key: key, placeholder: placeholder, fail: options.Fail}
	m.proxy = &httputil.ReverseProxy{
		Rewrite:        m.rewrite,
		ModifyResponse: m.inspect,
		ErrorHandler:   m.explain,
		Transport:      transport,
		FlushInterval:  -1,
		ErrorLog:       silent,
	}
	return m, nil
}

func (m *modelRoute) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case !m.isPlaceholder(r.Header.Get("X-Api-Key")) && !m.isPlaceholder(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")):
		refuse(w, http.StatusUnauthorized, "this is not the Run's placeholder key")
	case path.Clean(r.URL.Path) != r.URL.Path:
		refuse(w, http.StatusBadRequest, "the path must stay within the model provider's base URL")
	case r.Method != http.MethodGet && r.Method != http.MethodPost:
		// TRACE, for one, would echo the key.
		refuse(w, http.StatusMethodNotAllowed, "the model route takes only GET and POST")
	default:
		// Otherwise a reply that starts before the request is read to its end cuts the request off.
		_ = http.NewResponseController(w).EnableFullDuplex()
		m.proxy.ServeHTTP(w, r)
	}
}

func (m *modelRoute) isPlaceholder(key string) bool {
	return subtle.ConstantTimeCompare([]byte(key), []byte(m.placeholder)) == 1
}

func (m *modelRoute) rewrite(r *httputil.ProxyRequest) {
	r.SetURL(m.upstream)
	// Without Accept-Encoding the transport unpacks replies itself, so that they can be read here.
	for _, name := range []string{"X-Api-Key", "Authorization", "Accept-Encoding"} {
		r.Out.Header.Del(name)
	}
	if m.variable == "ANTHROPIC_API_KEY" {
		r.Out.Header.Set("X-Api-Key", m.key)
	} else {
		r.Out.Header.Set("Authorization", "Bearer "+m.key)
	}
}

func (m *modelRoute) inspect(reply *http.Response) error {
	if reply.StatusCode != http.StatusUnauthorized && reply.StatusCode != http.StatusForbidden {
		return nil
	}
	// A key may be good for inference and nothing else, so only that refusal ends the Run.
	if call := path.Base(reply.Request.URL.Path); reply.Request.Method == http.MethodPost && (call == "messages" || call == "responses") {
		reason := fmt.Sprintf("HTTP %d", reply.StatusCode)
		var body providerError
		if json.NewDecoder(io.LimitReader(reply.Body, 16<<10)).Decode(&body) == nil && body.Error.Message != "" {
			reason += ": " + withoutQuotedKey(body.Error.Message, m.key)
		}
		m.fail(fmt.Errorf("%w in %s (%s). Set %s to a valid key that may use this model", errKeyRefused, m.variable, reason, m.variable))
	}
	return errKeyRefused
}

// withoutQuotedKey drops words that start like the key. OpenAI quotes its two ends, which no redactor would know.
func withoutQuotedKey(message, key string) string {
	words := strings.Fields(message)
	for i, word := range words {
		if strings.Contains(word, key[:min(len(key), 6)]) {
			words[i] = "[key]"
		}
	}
	return strings.Join(words, " ")
}

func (m *modelRoute) explain(w http.ResponseWriter, _ *http.Request, err error) {
	if errors.Is(err, errKeyRefused) {
		refuse(w, http.StatusUnauthorized, err.Error())
		return
	}
	refuse(w, http.StatusBadGateway, fmt.Sprintf("cannot reach the model provider at %s: %v", m.upstream.Host, err))
}

func refuse(w http.ResponseWriter, status int, message string) {
	var body providerError
	body.Error.Message = "Pilotfish gateway: " + message
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}
