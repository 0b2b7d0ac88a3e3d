package git_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pilotfish/runner/git"
	"pilotfish/runner/git/gittest"
)

func TestErrorCarriesGitsWords(t *testing.T) {
	_, err := gittest.New(t).Run(t.Context(), "rev-parse", "--verify", "missing")
	failed, ok := errors.AsType[*git.Error](err)
	if !ok || failed.ExitCode != 128 || failed.Args[0] != "rev-parse" || !strings.Contains(failed.Stderr, "single revision") {
		t.Fatalf("got %#v", err)
	}
}

func TestHostSetUpAndHooksTakeNoPart(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("GIT_DIR", home)
	origin := gittest.New(t)
	for path, content := range map[string]string{
		filepath.Join(home, ".gitconfig"):                        "[alias]\nmine = status\n",
		filepath.Join(origin.Dir, ".git", "hooks", "pre-commit"): "#!/bin/sh\nexit 1\n",
	} {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o700)); err != nil {
			t.Fatal(err)
		}
	}
	origin.Commit("a", "a")
	if _, err := origin.Run(t.Context(), "mine"); err == nil {
		t.Error("the user's alias took effect")
	}
}

func TestAnEnclosingRepositoryIsNotFound(t *testing.T) {
	dir := filepath.Join(gittest.New(t).Dir, "data")
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	if out, err := (git.Repo{Dir: dir}).Run(t.Context(), "rev-parse", "HEAD"); err == nil {
		t.Fatalf("found %s", out)
	}
}

func TestTokenGoesOnlyToItsHost(t *testing.T) {
	passwords := make(chan string, 1)
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		passwords <- password
		w.WriteHeader(http.StatusNotFound)
	})
	ours, other := httptest.NewServer(handler), httptest.NewServer(handler)
	defer ours.Close()
	defer other.Close()
	repo := git.Repo{Dir: t.TempDir()}.WithToken(ours.URL+"/a.git", "expired").WithToken(ours.URL+"/a.git", "ghs_token")
	for address, want := range map[string]string{ours.URL: "ghs_token", other.URL: ""} {
		_, err := repo.Run(t.Context(), "ls-remote", address+"/a.git")
		if got := <-passwords; got != want || err == nil || strings.Contains(err.Error(), "ghs_token") {
			t.Errorf("password %q, want %q; error %v", got, want, err)
		}
	}
}
