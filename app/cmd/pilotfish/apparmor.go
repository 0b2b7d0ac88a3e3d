package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"pilotfish/runner/sandbox"
)

func apparmorCommand() *cobra.Command {
	with := func(use, short string, run func(cmd *cobra.Command, profile string) error) *cobra.Command {
		return &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error {
			profile, err := sandbox.Profile(sandbox.Self())
			if err != nil {
				return err
			}
			return run(cmd, profile)
		}}
	}
	return group("apparmor", "Let the sandbox start where AppArmor restricts user namespaces, as on Ubuntu 24.04",
		with("print", "Print the profile for this program", func(cmd *cobra.Command, profile string) error {
			_, err := fmt.Fprint(cmd.OutOrStdout(), profile)
			return err
		}),
		with("install", "Write the profile to "+sandbox.ProfilePath+" and load it; needs root", func(cmd *cobra.Command, profile string) error {
			if err := sandbox.InstallProfile(cmd.Context(), profile, sandbox.ProfilePath); err != nil {
				return err
			}
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "%s is loaded. It applies from Pilotfish's next start.\n", sandbox.ProfilePath)
			return err
		}))
}
