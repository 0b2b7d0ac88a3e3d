// Package conform checks the stand-in for GitHub, and its clients, against GitHub's OpenAPI description.
package conform

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"

	"pilotfish/app/demo/fake/fakegithub"
	"pilotfish/app/test/testenv"
)

// New starts a stand-in for the length of a test, and applies Check to it.
func New(t *testing.T) *fakegithub.Server {
	t.Helper()
	s, err := fakegithub.New(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	Check(t, s)
	return s
}

// Check fails the test, at its end, for every REST request or reply that the description does not allow.
// Where the description is not installed only a subtest is skipped, and the test itself still runs.
func Check(t *testing.T, s *fakegithub.Server) {
	t.Helper()
	var api *openapi3.T
	t.Run("OpenAPI", func(t *testing.T) { api = description(t) })
	if api == nil {
		return
	}
	var mu sync.Mutex
	var faults []error
	s.Observe(func(r fakegithub.Request) {
		if err := validate(api, r); err != nil {
			mu.Lock()
			defer mu.Unlock()
			faults = append(faults, fmt.Errorf("%s %s (%d): %w", r.Method, r.Path, r.Status, err))
		}
	})
	t.Cleanup(func() {
		mu.Lock()
		defer mu.Unlock()
		for _, err := range faults {
			t.Errorf("not as GitHub's OpenAPI description has it: %v", err)
		}
	})
}

var loaded struct {
	once sync.Once
	api  *openapi3.T
	err  error
}

func description(t *testing.T) *openapi3.T {
	t.Helper()
	path := testenv.NPM(t, "@octokit/openapi/generated/api.github.com.json")
	loaded.once.Do(func() { loaded.api, loaded.err = load(path, fakegithub.Routes()) })
	if loaded.err != nil {
		t.Fatal(loaded.err)
	}
	return loaded.api
}

func validate(api *openapi3.T, r fakegithub.Request) error {
	if r.Kind != fakegithub.REST {
		return nil
	}
	if r.Route == "" {
		return errors.New("the stand-in has no such operation")
	}
	options := &openapi3filter.Options{SkipSettingDefaults: true, IncludeResponseStatus: r.Status < http.StatusBadRequest}
	options.WithCustomSchemaErrorFunc(func(err *openapi3.SchemaError) string {
		return fmt.Sprintf("at %v: %s", err.JSONPointer(), err.Reason)
	})
	item := api.Paths.Value(r.Route)
	in := &openapi3filter.RequestValidationInput{
		Request: &http.Request{
			Method: r.Method, URL: &url.URL{Path: r.Path, RawQuery: r.Query.Encode()}, Header: r.Header.Clone(),
			Body: io.NopCloser(bytes.NewReader(r.Body)), ContentLength: int64(len(r.Body)),
		},
		PathParams: r.Params,
		Route:      &routers.Route{Spec: api, Path: r.Route, PathItem: item, Method: r.Method, Operation: item.GetOperation(r.Method)},
		Options:    options,
	}
	ctx := context.Background()
	if err := openapi3filter.ValidateRequest(ctx, in); err != nil || r.Faulted || moved(r.Status) {
		return err
	}
	// The description leaves out failures that any operation can have, such as 401, so only listed ones are checked.
	return openapi3filter.ValidateResponse(ctx, &openapi3filter.ResponseValidationInput{
		RequestValidationInput: in, Status: r.Status, Options: options,
		Header: http.Header{"Content-Type": {"application/json"}}, Body: io.NopCloser(bytes.NewReader(r.Reply)),
	})
}

// moved reports a redirect after a rename. Any operation can answer so, and few list it.
func moved(status int) bool {
	return status == http.StatusMovedPermanently || status == http.StatusTemporaryRedirect
}
