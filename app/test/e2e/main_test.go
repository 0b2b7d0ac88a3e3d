package e2e

import "testing"

func TestMain(m *testing.M) {
	Init()
	m.Run()
}
