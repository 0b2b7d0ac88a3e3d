package sandbox

import "testing"

// UseOpt has a test's folders stand for /opt and /usr/local/bin. The test must not be parallel.
func UseOpt(t *testing.T, opt, links string) {
	oldOpt, oldLinks := optDir, linkDirs
	optDir, linkDirs = opt, []string{links}
	t.Cleanup(func() { optDir, linkDirs = oldOpt, oldLinks })
}
