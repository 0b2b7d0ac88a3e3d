package conform

import (
	"net/http"
	"strings"
	"testing"

	"pilotfish/app/demo/fake/fakegithub"
)

func TestValidateFindsDepartures(t *testing.T) {
	api := description(t)
	for words, spoil := range map[string]func(*fakegithub.Request){
		"":                        func(*fakegithub.Request) {},
		"allowed values":          func(r *fakegithub.Request) { r.Body = []byte(`{"content":"wave"}`) },
		"issue_number":            func(r *fakegithub.Request) { r.Params["issue_number"] = "one" },
		"is missing":              func(r *fakegithub.Request) { r.Reply = []byte(`{"id":1}`) },
		"status is not supported": func(r *fakegithub.Request) { r.Status = http.StatusAccepted },
		"no such operation":       func(r *fakegithub.Request) { r.Route = "" },
	} {
		r := fakegithub.Request{
			Kind: fakegithub.REST, Method: http.MethodPost, Route: "/repos/{owner}/{repo}/issues/{issue_number}/reactions",
			Params: map[string]string{"owner": "acme", "repo": "app", "issue_number": "1"},
			Header: http.Header{"Content-Type": {"application/json"}}, Body: []byte(`{"content":"eyes"}`),
			Status: http.StatusCreated, Reply: []byte(`{"id":1,"node_id":"R","user":null,"content":"eyes","created_at":"2026-01-01T00:00:00Z"}`),
		}
		spoil(&r)
		if err := validate(api, r); (err == nil) != (words == "") || (err != nil && !strings.Contains(err.Error(), words)) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
}
