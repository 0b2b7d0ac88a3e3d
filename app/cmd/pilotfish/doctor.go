package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"pilotfish/app/ops/doctor"
)

func doctorCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "doctor", Short: "Check the database, GitHub, Slack, this machine and the keys, and say how to fix each fault", Args: cobra.NoArgs}
	path := configFlag(cmd)
	limit := cmd.Flags().Duration("timeout", doctor.Limit, "give up on a check after this `TIME`")
	live := liveFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *limit <= 0 {
			return fmt.Errorf("--timeout must be above zero, such as %v", doctor.Limit)
		}
		if live.wanted() {
			return live.run(*path, *limit)
		}
		indent, failed := strings.Repeat(" ", 23), 0
		doctor.Run(cmd.Context(), *path, *limit, func(r doctor.Result) {
			fmt.Fprintf(cmd.OutOrStdout(), "%-5s %-16s %s\n", r.Status, r.Name, strings.ReplaceAll(r.Detail, "\n", "\n"+indent))
			if r.Status == doctor.Failed {
				failed++
				fmt.Fprintf(cmd.OutOrStdout(), "%sFix: %s\n", indent, r.Fix)
			}
		})
		if failed > 0 {
			return fmt.Errorf("%d of the checks failed", failed)
		}
		return nil
	}
	return cmd
}
