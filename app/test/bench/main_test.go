// Package bench measures what docs/performance.md reports. Nothing here fails on a figure.
package bench

import (
	"testing"

	"pilotfish/app/test/e2e"
)

func TestMain(m *testing.M) {
	e2e.Init()
	m.Run()
}
