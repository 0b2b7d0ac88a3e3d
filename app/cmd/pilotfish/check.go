package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"pilotfish/app/config"
)

func checkCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "check", Short: "List every error in the configuration, without using the network", Args: cobra.NoArgs}
	path := configFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if _, err := config.Load(*path); err != nil {
			return err
		}
		_, err := fmt.Fprintf(cmd.OutOrStdout(), "%s is valid.\n", *path)
		return err
	}
	return cmd
}
