package mirror

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"pilotfish/runner/filelock"
	"pilotfish/runner/git"
	"pilotfish/runner/git/gittest"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestRepackKeepsEveryObjectAndHoldsUpNoFetch(t *testing.T) {
	origin, set := gittest.New(t), Set{Dir: t.TempDir()}
	repo := git.Repo{Dir: set.path(1)}
	// Each commit is force-pushed over, so that only a borrower would still want it. The last stay loose.
	var commits []string
	for i := range manyPacks + 2 {
		commits = append(commits, origin.Commit("a", fmt.Sprint(i)))
		expect(t, set, origin, mainRef, commits[i])
		origin.Git("reset", "--hard", "HEAD~")
		if i < manyPacks {
			_, err := repo.Run(t.Context(), "repack", "-d")
			check(t, err)
		}
	}
	before, err := set.Used()
	check(t, err)
	fetching, err := filelock.Try(repo.Dir + fetchLock)
	check(t, err)
	var group sync.WaitGroup
	readAll := func() {
		for i, commit := range commits {
			if content, err := repo.Run(t.Context(), "show", commit+":a"); content != fmt.Sprint(i) {
				t.Errorf("commit %d: got %q, %v", i, content, err)
			}
		}
	}
	group.Go(readAll)
	err = set.Repack(t.Context(), 1)
	group.Wait()
	check(t, err)
	fetching.Release()
	readAll()
	if packs, loose := glob(repo.Dir, "objects/pack/*.pack"), glob(repo.Dir, "objects/??/*"); len(packs) > 2 || len(loose) > 0 {
		t.Errorf("%d packs and %d loose objects are left", len(packs), len(loose))
	}
	if after, _ := set.Used(); !after[1].Equal(before[1]) {
		t.Error("the repack counted as a use")
	}
}

func TestFetchClearsOnlyAbandonedPacksAndCountsAsUse(t *testing.T) {
	origin, set := gittest.New(t), Set{Dir: t.TempDir()}
	sha := origin.Git("rev-parse", "HEAD")
	packs := filepath.Join(expect(t, set, origin, mainRef, sha).Objects, "pack")
	long := time.Now().Add(-2 * abandonedAfter)
	for name, at := range map[string]time.Time{"tmp_pack_old": long, ".tmp-1-pack-old.pack": long, "tmp_pack_new": time.Now()} {
		path := filepath.Join(packs, name)
		check(t, errors.Join(os.WriteFile(path, nil, 0o600), os.Chtimes(path, at, at)))
	}
	check(t, os.Chtimes(set.path(1)+fetchLock, long, long))
	expect(t, set, origin, mainRef, sha)
	if left := fmt.Sprint(glob(packs, "*tmp*")); left != "[tmp_pack_new]" {
		t.Errorf("left %s", left)
	}
	if used, err := set.Used(); time.Since(used[1]) > abandonedAfter {
		t.Errorf("last used %v; error %v", used, err)
	}
}
