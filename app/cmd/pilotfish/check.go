package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"pilotfish/app/config"
)

func checkCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "check", Short: "List every error in the configuration, without using the network", Args: cobra.NoArgs}
	path := configFlag(cmd)
	printSchema := cmd.Flags().Bool("schema", false, "print the configuration's JSON Schema, for editors")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *printSchema {
			schema, err := config.Schema()
			if err == nil {
				_, err = cmd.OutOrStdout().Write(schema)
			}
			return err
		}
		if _, err := config.Load(*path); err != nil {
			return err
		}
		_, err := fmt.Fprintf(cmd.OutOrStdout(), "%s is valid.\n", *path)
		return err
	}
	return cmd
}
