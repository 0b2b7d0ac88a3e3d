package mirror

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"pilotfish/runner/filelock"
	"pilotfish/runner/git"
)

// The lock files beside a mirror outlive it: if one were deleted, two processes could each lock their own.
const (
	// fetchLock lets one git write at a time. Its time of change is the mirror's last use.
	fetchLock = ".flock"
	// borrowLock is shared by all who borrow.
	borrowLock = ".borrowed"
)

const (
	manyPacks = 20
	// manyLoose is for one of the 256 folders of loose objects, so it stands for about 2,000.
	manyLoose = 8
	// abandonedAfter tells the pack of a killed git from one that a Repack is writing.
	abandonedAfter = time.Hour
)

func (s Set) path(id int64) string { return filepath.Join(s.Dir, fmt.Sprintf("%d.git", id)) }

// Keep protects the repositories' mirrors, present or yet to be fetched, from removal until release is called.
// Whoever borrows objects takes it before the Fetch.
func (s Set) Keep(ids ...int64) (release func(), err error) {
	if err := os.MkdirAll(s.Dir, 0o700); err != nil {
		return nil, err
	}
	var locks []*filelock.Lock
	release = func() {
		for _, lock := range locks {
			lock.Release()
		}
	}
	for _, id := range ids {
		lock, err := filelock.Share(s.path(id) + borrowLock)
		if err != nil {
			release()
			return nil, err
		}
		locks = append(locks, lock)
	}
	return release, nil
}

// Used gives the time of each mirror's last Fetch, by its repository's ID.
func (s Set) Used() (map[int64]time.Time, error) {
	entries, err := os.ReadDir(s.Dir)
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	used := map[int64]time.Time{}
	for _, entry := range entries {
		name, isMirror := strings.CutSuffix(entry.Name(), ".git")
		if id, err := strconv.ParseInt(name, 10, 64); isMirror && err == nil {
			used[id] = changed(s.path(id) + fetchLock)
		}
	}
	return used, err
}

func changed(path string) time.Time {
	info, err := os.Stat(path)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// Retire moves a mirror, with its LFS objects, to a path on the same disk, where the caller can take its time to delete it.
// A mirror that is kept or being fetched gives filelock.ErrLocked.
func (s Set) Retire(id int64, to string) error {
	for _, name := range []string{borrowLock, fetchLock} {
		lock, err := filelock.Try(s.path(id) + name)
		if err != nil {
			return err
		}
		defer lock.Release()
	}
	return os.Rename(s.path(id), to)
}

// Repack gathers a mirror's small packs and loose objects, if it has many. It keeps every object, reachable
// or not, and leaves fetches and borrowers to go on: git deletes a pack only when another has its objects.
func (s Set) Repack(ctx context.Context, id int64) error {
	release, err := s.Keep(id)
	if err != nil {
		return err
	}
	defer release()
	dir := s.path(id)
	if len(glob(dir, "objects/pack/pack-*.idx")) < manyPacks && len(glob(dir, "objects/17/*")) < manyLoose {
		return nil
	}
	_, err = git.Repo{Dir: dir}.Run(ctx, "-c", "pack.threads=1", "-c", "pack.windowMemory=64m",
		"repack", "--quiet", "-d", "-n", "--geometric=2", "--no-write-bitmap-index")
	if err != nil {
		return fmt.Errorf("repack the mirror %s: %w", dir, err)
	}
	return nil
}
