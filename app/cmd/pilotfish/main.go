// Command pilotfish lets a team work with coding agents through GitHub and Slack.
package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"pilotfish/runner/sandbox"
)

func main() {
	sandbox.Init()
	root := &cobra.Command{
		Use:           "pilotfish",
		Short:         "Work with coding agents through GitHub and Slack",
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(demoCommand(), serveCommand(), checkCommand(), doctorCommand(), secretCommand(), dbCommand(), computerCommand(), runnerCommand(), scriptedCommand())
	root.AddCommand(tokenCommand(), runCommand(), tasksCommand(), logsCommand())
	if err := root.Execute(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(exitCode(err))
	}
}

func configFlag(cmd *cobra.Command) *string {
	return cmd.Flags().String("config", "config.yaml", "read the configuration from `FILE`")
}
