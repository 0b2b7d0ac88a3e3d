package main

import (
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"pilotfish/app/config"
	"pilotfish/app/store"
	"pilotfish/app/store/backup"
)

func backupCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "backup FILE", Short: "Write the database to a new file, also while the server runs", Args: cobra.ExactArgs(1)}
	path := configFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		cfg, err := config.Load(*path)
		if err != nil {
			return err
		}
		// An interrupted backup removes what it wrote.
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		if err := backup.Write(ctx, store.Options{URL: cfg.Database.URL.Value(), Dir: cfg.Server.DataDir}, args[0]); err != nil {
			return err
		}
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s. To restore it you also need the configuration, the App's key and any server.key_file.\n", args[0])
		return err
	}
	return cmd
}
