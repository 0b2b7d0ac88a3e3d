package main

import (
	"context"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"pilotfish/app/config"
	"pilotfish/app/server"
)

func serveCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "serve", Short: "Run the server and its embedded runner", Args: cobra.NoArgs}
	path := configFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		cfg, err := config.Load(*path)
		if err != nil {
			return err
		}
		s, err := server.Open(cmd.Context(), cfg, server.Options{Log: slog.New(slog.NewJSONHandler(os.Stderr, nil))})
		if err != nil {
			return err
		}
		hangups := make(chan os.Signal, 1)
		signal.Notify(hangups, syscall.SIGHUP)
		go func() {
			for range hangups {
				s.Reload(cmd.Context())
			}
		}()
		return s.Run(untilSignaled(cmd.Context(), s.Log, s.Drain))
	}
	return cmd
}

// untilSignaled drains at the first signal, and ends the context at the second.
func untilSignaled(ctx context.Context, log *slog.Logger, drain func()) context.Context {
	ctx, cancel := context.WithCancel(ctx)
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		defer cancel()
		<-signals
		log.Info("draining: waiting for running agents; signal again to stop them and keep their work")
		drain()
		<-signals
		signal.Stop(signals)
	}()
	return ctx
}
