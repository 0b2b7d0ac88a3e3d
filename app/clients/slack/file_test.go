package slack_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"pilotfish/app/clients/slack"
	"pilotfish/app/demo/fake/fakeslack"
)

func TestADownloadStaysOnSlacksFileHosts(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("another server was called") }))
	defer other.Close()
	mux := http.NewServeMux()
	own := httptest.NewServer(mux)
	defer own.Close()
	// Each file's ID is its address.
	mux.HandleFunc("/api/files.info", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"ok":true,"file":{"mimetype":"image/png","size":1,"url_private_download":%q}}`, r.FormValue("file"))
	})
	mux.HandleFunc("/files-pri/good", func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Header.Get("Authorization")) })
	mux.HandleFunc("/files-pri/long", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, "%101s", "x") })
	mux.HandleFunc("/files-pri/sign-in", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>Sign in</html>") })
	mux.Handle("/files-pri/moved", http.RedirectHandler("/files-pri/good", http.StatusFound))
	mux.Handle("/files-pri/loop", http.RedirectHandler("/files-pri/loop", http.StatusFound))
	mux.Handle("/files-pri/away", http.RedirectHandler(other.URL+"/files-pri/good", http.StatusFound))
	client := slack.New(slack.Options{BotToken: "made-up", APIURL: own.URL + "/api"})
	files := own.URL + "/files-pri/"

	data, err := client.Download(t.Context(), files+"moved", 100)
	same(t, []any{string(data), err}, []any{"Bearer made-up", nil})
	for address, want := range map[string]error{
		other.URL + "/files-pri/good": slack.ErrExternal, files + "away": slack.ErrExternal, own.URL + "/api/auth.test": slack.ErrExternal,
		files + "long": slack.ErrTooLarge, files + "sign-in": nil, files + "loop": nil, files + "gone": nil, "": nil,
	} {
		if _, err := client.Download(t.Context(), address, 100); err == nil || want != nil && !errors.Is(err, want) {
			t.Errorf("%q gave %v", address, err)
		}
	}
}

func TestEachSortOfSubtype(t *testing.T) {
	a := connect(t, false)
	dm := a.fake.DM("U1")
	for subtype, want := range map[string]string{
		"file_share": "taken", "thread_broadcast": "taken", "me_message": "taken",
		"bot_message": "untrusted", "newly_invented": "untrusted", "channel_join": "left out", "tombstone": "left out",
	} {
		m := a.fake.Send(fakeslack.Message{User: "U1", Channel: dm, Text: "Hi", Subtype: subtype, Files: []fakeslack.File{{Name: "a.txt"}}})
		in := a.after(m.Err)
		posts, err := a.client.Thread(t.Context(), dm, m.TS, 10)
		check(t, err)
		got := "inconsistent"
		switch {
		case in.Kind == slack.Other && len(posts) == 0:
			got = "left out"
		case in.Kind == slack.Other && posts[0].Unvouched:
			got = "untrusted"
		case in.Kind == slack.Said && len(in.Files) == 1 && len(posts) == 1 && !posts[0].Unvouched && len(posts[0].Files) == 1:
			got = "taken"
		}
		same(t, subtype+": "+got, subtype+": "+want)
	}
}

func TestWhoIsAMember(t *testing.T) {
	for _, grid := range []bool{false, true} {
		fake, client := workspace(t)
		if fake.SetGrid("E9", "T9"); grid {
			fake.SetGrid("E1", fakeslack.TeamID, "T2")
		}
		for team, want := range map[string]bool{fakeslack.TeamID: true, "T2": grid, "T3": false, "T9": false} {
			fake.AddUser(fakeslack.User{ID: "U2", TeamID: team})
			for _, given := range []string{team, ""} {
				member, err := client.Member(t.Context(), "U2", given)
				same(t, []any{team, given, member, err}, []any{team, given, want, nil})
			}
		}
		member, err := client.Member(t.Context(), "U404", "")
		same(t, []any{member, err}, []any{false, nil})
		fake.SetScopes()
		member, err = client.Member(t.Context(), "U2", "E1")
		same(t, []any{member, err}, []any{grid, nil})
		_, err = client.Member(t.Context(), "U2", "T2")
		same(t, slack.MissingScope(err), grid)
	}
}
