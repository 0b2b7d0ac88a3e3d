package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"pilotfish/app/config"
	"pilotfish/app/store"
	"pilotfish/app/store/backup"
	"pilotfish/runner/filelock"
)

func dbCommand() *cobra.Command {
	move := &cobra.Command{
		Use: "copy", Short: "Copy a stopped server's SQLite database into an empty PostgreSQL one", Args: cobra.NoArgs,
		Example: "  pilotfish db copy --to '{env: DATABASE_URL}'",
	}
	path := configFlag(move)
	to := move.Flags().String("to", "", "the `TARGET`: '{env: NAME}' for the URL in that variable, or a URL, which other users of this host can see")
	move.RunE = func(cmd *cobra.Command, _ []string) error {
		url, err := targetURL(*to)
		if err != nil {
			return err
		}
		cfg, err := config.Load(*path)
		if err != nil {
			return err
		}
		copied, err := copyDatabase(cmd.Context(), cfg, url)
		if err != nil {
			return err
		}
		table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "TABLE\tROWS")
		for _, c := range copied {
			fmt.Fprintf(table, "%s\t%d\n", c.Table, c.Rows)
		}
		fmt.Fprintf(table, "\nCopied. Set database.url in %s before you start the server, or it will go on with SQLite.\n", *path)
		return table.Flush()
	}
	cmd := &cobra.Command{Use: "db", Short: "Back up or move the database"}
	cmd.AddCommand(backupCommand(), move)
	return cmd
}

var fromVariable = regexp.MustCompile(`^\{\s*env:\s*(\w+)\s*\}$`)

func targetURL(to string) (string, error) {
	if found := fromVariable.FindStringSubmatch(strings.TrimSpace(to)); found != nil {
		if to = os.Getenv(found[1]); strings.TrimSpace(to) == "" {
			return "", fmt.Errorf("the variable %s is not set; export the PostgreSQL URL in it", found[1])
		}
	}
	if to = strings.TrimSpace(to); !strings.HasPrefix(to, "postgres://") && !strings.HasPrefix(to, "postgresql://") {
		return "", errors.New("--to needs a URL that starts with postgres://, or '{env: NAME}' for a variable that holds one")
	}
	return to, nil
}

func copyDatabase(ctx context.Context, cfg *config.Config, url string) ([]backup.Copied, error) {
	if cfg.Database.URL.Given() {
		return nil, errors.New("database.url is set, so this configuration does not use SQLite; leave it out until the copy is made")
	}
	dir := cfg.Server.DataDir
	brief, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	lock, err := filelock.Wait(brief, filepath.Join(dir, "server.lock"))
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("a server uses %s; stop it first", dir)
	} else if err != nil {
		return nil, fmt.Errorf("cannot use the data directory: %w; check server.data_dir", err)
	}
	defer lock.Release()
	return backup.Copy(ctx, store.Options{URL: url, Dir: dir, Log: slog.Default()})
}
