package sandbox

import (
	"testing"
	"time"
)

// UseOpt has a test's folders stand for /opt and /usr/local/bin. The test must not be parallel.
func UseOpt(t *testing.T, opt, links string) {
	oldOpt, oldLinks := optDir, linkDirs
	optDir, linkDirs, scan.at = opt, []string{links}, time.Time{}
	t.Cleanup(func() { optDir, linkDirs, scan.at = oldOpt, oldLinks, time.Time{} })
}
