package runner

import (
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pilotfish/runner/git/gittest"
)

func TestTidyGoesByAgeThenByLastUseAndSparesWhatIsHeld(t *testing.T) {
	t.Parallel()
	ok := func(errs ...error) {
		t.Helper()
		if err := errors.Join(errs...); err != nil {
			t.Fatal(err)
		}
	}
	f, err := openFolders(filepath.Join(t.TempDir(), "[runner]"))
	ok(err)
	age := func(path string, days int) { ok(os.Chtimes(path, time.Time{}, time.Now().AddDate(0, 0, -days))) }
	repository := gittest.New(t).Repository()
	for i, days := range []int{40, 40, 20, 5} {
		repository.ID = int64(i + 1)
		fetched, err := f.mirrors.Fetch(t.Context(), repository, "", "refs/heads/main")
		ok(err)
		age(filepath.Dir(fetched.Objects)+".flock", days)
	}
	letGo, err := f.mirrors.Keep(1)
	ok(err)
	var caches []*cache
	for _, days := range []int{20, 20, 10} {
		c, err := f.takeCache(1)
		// Go's module cache is read-only.
		ok(err, os.MkdirAll(filepath.Join(c.path, "go-mod", "module"), 0o700), os.Chmod(filepath.Join(c.path, "go-mod"), 0o500))
		age(c.path, days)
		caches = append(caches, c)
	}
	caches[1].release()
	caches[2].release()
	ok(os.Mkdir(filepath.Join(f.mirrors.Dir, "crashed"+retiredSuffix), 0o700))

	left := func() (names []string) {
		for _, path := range append(within(f.caches, "*/*"), within(f.mirrors.Dir, "*")...) {
			if info, err := os.Stat(path); err == nil && info.IsDir() {
				names = append(names, info.Name())
			}
		}
		return names
	}
	tidy := func(keep Retention, room int, want string) {
		t.Helper()
		ok(f.tidy(t.Context(), keep, func() bool { return len(left()) > room }, slog.New(slog.DiscardHandler)))
		if got := strings.Join(left(), " "); got != want {
			t.Errorf("with %+v and room for %d: left %q, want %q", keep, room, got, want)
		}
	}
	tidy(Retention{}, 9, "0 1 2 1.git 2.git 3.git 4.git")
	tidy(Retention{Mirrors: 30, Caches: 14}, 9, "0 2 1.git 3.git 4.git")
	tidy(Retention{}, 4, "0 2 1.git 4.git")
	tidy(Retention{}, 3, "0 1.git 4.git")
	tidy(Retention{}, 0, "0 1.git")
	letGo()
	caches[0].release()
	tidy(Retention{}, 0, "")
}
