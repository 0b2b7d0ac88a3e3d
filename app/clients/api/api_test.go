package api_test

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"pilotfish/app/clients/api"
)

func TestDecodeGivesALaunchBackOrNamesAFault(t *testing.T) {
	text := rapid.String().Filter(func(s string) bool { return !strings.ContainsRune(s, 0) })
	rapid.Check(t, func(t *rapid.T) {
		want := api.Launch{
			Repository: "acme/shop", Agent: "acme-coder", Number: rapid.Ptr(rapid.IntRange(1, 1<<30), true).Draw(t, "number"), Text: text.Draw(t, "text"),
			Inputs: rapid.MapOfN(text, text, 1, 3).Draw(t, "inputs"), Args: rapid.SliceOfN(text, 1, 3).Draw(t, "args"),
		}
		body, _ := json.Marshal(want)
		if got, err := api.Decode[api.Launch](body); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %+v, %v", got, err)
		}
		body[rapid.IntRange(0, len(body)-1).Draw(t, "at")] = rapid.Byte().Draw(t, "damage")
		_, err := api.Decode[api.Launch](body)
		if failure, told := errors.AsType[*api.Error](err); err != nil && (!told || failure.Code != api.Invalid) {
			t.Fatalf("%s: %v", body, err)
		}
	})
}

func TestTheClientNeedsTLSBeyondLoopback(t *testing.T) {
	for server, fine := range map[string]bool{
		"https://pilotfish.example.com/": true, "http://127.0.0.1:8080": true, "http://[::1]": true, "http://LocalHost:1": true,
		"http://pilotfish.example.com": false, "http://localhost.example.com": false, "http://localhost@example.com": false, "pilotfish.example.com": false,
	} {
		if _, err := api.NewClient(server, "token"); (err == nil) != fine {
			t.Errorf("%s: %v", server, err)
		}
	}
}

func TestALaunchIsRepeatedUnderOneKeyAndNeverRedirected(t *testing.T) {
	keys := make(chan string, 10)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if keys <- r.Header.Get("Idempotency-Key"); len(keys) == 1 {
			w.WriteHeader(http.StatusBadGateway)
		} else if len(keys) == 2 {
			_, _ = io.WriteString(w, `{"run_id": 7}`)
		} else {
			http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
		}
	}))
	defer server.Close()
	client, _ := api.NewClient(server.URL, "token")
	launch := api.Launch{Repository: "acme/shop", Agent: "acme-coder"}
	if receipt, err := client.Launch(t.Context(), "", launch); err != nil || receipt.RunID != 7 {
		t.Fatal(receipt, err)
	}
	if _, err := client.Launch(t.Context(), "", launch); err == nil || len(keys) != 3 {
		t.Fatalf("%d requests, error %v", len(keys), err)
	}
	if first, second, third := <-keys, <-keys, <-keys; first == "" || first != second || first == third {
		t.Error(first, second, third)
	}
}
