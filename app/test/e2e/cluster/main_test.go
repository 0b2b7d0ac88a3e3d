// Package cluster tests servers and runners as processes of their own, which can be killed and cut off.
package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"os"
	"testing"
	"time"

	"pilotfish/app/config"
	"pilotfish/app/server"
	"pilotfish/app/test/e2e"
	"pilotfish/runner/remote"
)

const roleVariable = "PILOTFISH_TEST_ROLE"

// role has the test program be a server if Config is set, and a runner otherwise.
type role struct {
	Config, DataDir string
	LeaseFor        time.Duration
	Runner          remote.Options
}

func TestMain(m *testing.M) {
	e2e.Init()
	text := os.Getenv(roleVariable)
	if text == "" {
		m.Run()
		return
	}
	// The test holds the other end, so that no process outlives it.
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(2)
	}()
	if err := play(text); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func play(text string) error {
	var r role
	if err := json.Unmarshal([]byte(text), &r); err != nil {
		return err
	}
	ctx, log := context.Background(), slog.New(slog.NewTextHandler(os.Stderr, nil))
	if r.Config == "" {
		r.Runner.Runner.Log = log
		return remote.Run(ctx, ctx, r.Runner)
	}
	cfg, err := config.Load(r.Config)
	if err != nil {
		return err
	}
	cfg.Server.DataDir = r.DataDir
	s, err := server.Open(ctx, cfg, server.Options{Log: log, LeaseFor: r.LeaseFor})
	if err != nil {
		return err
	}
	return s.Run(ctx)
}
