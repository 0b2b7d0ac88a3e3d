package mirror

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"pilotfish/runner/filelock"
	"pilotfish/runner/git"
	"pilotfish/runner/git/gittest"
)

const mainRef = "refs/heads/main"

func expect(t *testing.T, set Set, origin gittest.Origin, ref, want string) Fetched {
	t.Helper()
	fetched, err := set.Fetch(t.Context(), origin.Repository(), "", ref, ref)
	if err != nil || fetched.SHA[ref] != want {
		t.Errorf("%s: got %v, %v; want %s", ref, fetched.SHA, err, want)
	}
	return fetched
}

func TestAnyLegalBranchName(t *testing.T) {
	origin, set := gittest.New(t), Set{Dir: t.TempDir()}
	for _, name := range []string{"--upload-pack=false", "größe/#1+$(x)'", "a", "a/b", "HEAD"} {
		ref, sha := "refs/heads/"+name, origin.Commit("file", name)
		origin.Git("update-ref", ref, sha)
		expect(t, set, origin, ref, sha)
		origin.Git("update-ref", "-d", ref)
	}
}

func TestMissingRefIsNamed(t *testing.T) {
	origin, set := gittest.New(t), Set{Dir: t.TempDir()}
	origin.Git("branch", "gone")
	expect(t, set, origin, "refs/heads/gone", origin.Git("rev-parse", "HEAD"))
	origin.Git("branch", "-D", "gone")
	for _, ref := range []string{"refs/heads/gone", "refs/heads/*", "main"} {
		_, err := set.Fetch(t.Context(), origin.Repository(), "", mainRef, ref)
		if !errors.Is(err, ErrNoRef) || !strings.HasSuffix(err.Error(), ref) {
			t.Errorf("%s: %v", ref, err)
		}
	}
}

func TestForcePushAfterAKilledFetchKeepsOldObjects(t *testing.T) {
	origin, set := gittest.New(t), Set{Dir: t.TempDir()}
	old := origin.Commit("a", "old")
	dir := filepath.Dir(expect(t, set, origin, mainRef, old).Objects)
	if err := os.WriteFile(filepath.Join(dir, localName(mainRef)+".lock"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	origin.Git("reset", "--hard", "HEAD~")
	expect(t, set, origin, mainRef, origin.Commit("a", "new"))
	if content, err := (git.Repo{Dir: dir}).Run(t.Context(), "show", old+":a"); content != "old" {
		t.Fatalf("got %q, %v", content, err)
	}
}

func TestFetchesTakeTurns(t *testing.T) {
	origin, set := gittest.New(t), Set{Dir: t.TempDir()}
	lock, err := filelock.Try(filepath.Join(set.Dir, "1.git.flock"))
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := set.Fetch(ctx, origin.Repository(), "", mainRef); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("under another's lock: %v", err)
	}
	lock.Release()
	sha := origin.Git("rev-parse", "HEAD")
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() { expect(t, set, origin, mainRef, sha) })
	}
	group.Wait()
}

func TestABrokenBranchDoesNotStopAFetchOfOthers(t *testing.T) {
	origin, set := gittest.New(t), Set{Dir: t.TempDir()}
	origin.Git("switch", "--quiet", "--create", "broken")
	origin.Commit("file", "lost")
	blob := origin.Git("rev-parse", "HEAD:file")
	if err := os.Remove(filepath.Join(origin.Dir, ".git", "objects", blob[:2], blob[2:])); err != nil {
		t.Fatal(err)
	}
	fetched, err := set.FetchAll(t.Context(), origin.Repository(), "", mainRef)
	if err != nil || fetched.SHA[mainRef] != origin.Git("rev-parse", "main") || fetched.RefsErr == nil {
		t.Errorf("got %+v, %v", fetched, err)
	}
}
