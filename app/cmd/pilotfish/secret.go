package main

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"pilotfish/app/config"
	"pilotfish/app/config/vault"
	"pilotfish/app/store"
)

// onStore makes a subcommand that works on the configuration's database, whether or not a server runs.
func onStore(use, short string, args cobra.PositionalArgs, run func(*cobra.Command, []string, *config.Config, *store.Store) error) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: args}
	path := configFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		cfg, s, err := openStore(cmd.Context(), *path)
		if err != nil {
			return err
		}
		defer s.Close()
		return run(cmd, args, cfg, s)
	}
	return cmd
}

func openStore(ctx context.Context, path string) (*config.Config, *store.Store, error) {
	cfg, err := config.Load(path)
	if err != nil {
		return nil, nil, err
	}
	s, err := store.Open(ctx, store.Options{URL: cfg.Database.URL.Value(), Dir: cfg.Server.DataDir, Log: slog.Default()})
	return cfg, s, err
}

func secretCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "secret", Short: "Keep the values of {stored: NAME} secrets"}
	cmd.AddCommand(
		onStore("set NAME", "Store a value, read from standard input", cobra.ExactArgs(1), setSecret),
		onStore("list", "List the names; no value is ever shown", cobra.NoArgs, listSecrets),
		onStore("delete NAME", "Delete a value", cobra.ExactArgs(1), deleteSecret),
	)
	return cmd
}

func setSecret(cmd *cobra.Command, args []string, cfg *config.Config, s *store.Store) (err error) {
	var value []byte
	if stdin := int(os.Stdin.Fd()); term.IsTerminal(stdin) {
		cmd.PrintErrf("Value of %s: ", args[0])
		value, err = term.ReadPassword(stdin)
		cmd.PrintErrln()
	} else {
		value, err = io.ReadAll(io.LimitReader(transform.NewReader(os.Stdin, unicode.BOMOverride(transform.Nop)), 2*vault.MaxValue))
	}
	if err != nil {
		return err
	}
	text := strings.TrimRight(strings.ReplaceAll(string(value), "\r\n", "\n"), "\n")
	if err := (vault.Vault{Store: s, KeyFile: cfg.Server.KeyFile}).Set(cmd.Context(), args[0], text); err != nil {
		return err
	}
	_, err = fmt.Fprintf(cmd.OutOrStdout(), "Stored. Use it as {stored: %s}, and keep a copy of %s apart from the database's backups.\n", args[0], cfg.Server.KeyFile)
	return err
}

func listSecrets(cmd *cobra.Command, _ []string, _ *config.Config, s *store.Store) error {
	secrets, err := s.Read(cmd.Context()).Secrets()
	for _, secret := range secrets {
		fmt.Fprintf(cmd.OutOrStdout(), "%s\tset %s\n", secret.Name, secret.UpdatedAt.UTC().Format(time.RFC3339))
	}
	return err
}

func deleteSecret(cmd *cobra.Command, args []string, _ *config.Config, s *store.Store) error {
	deleted, err := s.DeleteSecret(cmd.Context(), args[0])
	if err == nil && !deleted {
		return fmt.Errorf("no secret is stored as %s; see pilotfish secret list", args[0])
	}
	return err
}
