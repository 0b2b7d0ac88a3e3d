package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"
	"unicode/utf16"

	"github.com/spf13/cobra"

	"pilotfish/app/clients/api"
	"pilotfish/app/markdown"
)

const (
	urlVariable   = "PILOTFISH_URL"
	tokenVariable = "PILOTFISH_TOKEN"
	clientHelp    = "It calls the server at $" + urlVariable + " with the token in $" + tokenVariable + "."
)

func apiClient() (*api.Client, error) {
	server, token := strings.TrimSpace(os.Getenv(urlVariable)), strings.TrimSpace(os.Getenv(tokenVariable))
	if server == "" || token == "" {
		return nil, fmt.Errorf("set %s to the server's address, and %s to a token from pilotfish token create", urlVariable, tokenVariable)
	}
	client, err := api.NewClient(server, token)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", urlVariable, err)
	}
	return client, nil
}

// apiCall is one use of a command that calls the API.
type apiCall struct {
	*api.Client
	ctx      context.Context
	out, log io.Writer
	asJSON   bool
}

// onAPI completes a command that calls the API.
func onAPI(cmd *cobra.Command, run func(apiCall, []string) error) {
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		client, err := apiClient()
		if err == nil {
			err = run(apiCall{client, cmd.Context(), cmd.OutOrStdout(), cmd.ErrOrStderr(), *asJSON}, args)
		}
		if err != nil && !errors.As(err, new(runOutcome)) {
			return errors.New(harmless(err.Error()))
		}
		return err
	}
}

func parseID(noun, text string) (int64, error) {
	id, err := strconv.ParseInt(text, 10, 64)
	if err != nil || id < 1 {
		return 0, fmt.Errorf("%q is not the ID of a %s; see pilotfish tasks", text, noun)
	}
	return id, nil
}

// harmless keeps an agent's text from steering the terminal.
func harmless(text string) string { return markdown.VisiblePlain(text) }

// oneLine shows what harmless would drop, since in a command or a path it matters.
func oneLine(text string) string { return markdown.Reveal(strings.Join(strings.Fields(text), " ")) }

// printJSON also escapes the controls beyond ASCII, which encoding/json passes on and terminals obey.
func printJSON(out io.Writer, value any) error {
	var plain, safe bytes.Buffer
	encoder := json.NewEncoder(&plain)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	for _, r := range plain.String() {
		if r == '\n' || unicode.IsGraphic(r) {
			safe.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&safe, `\u%04x`, unit)
		}
	}
	_, err := safe.WriteTo(out)
	return err
}

func printTable[T any](out io.Writer, heading string, rows []T, cellsOf func(T) []any) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, heading)
	for _, row := range rows {
		var cells []string
		for _, cell := range cellsOf(row) {
			cells = append(cells, oneLine(fmt.Sprint(cell)))
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	return table.Flush()
}

func completeFrom[S ~string](choices []S) cobra.CompletionFunc {
	return cobra.FixedCompletions(api.Names(choices), cobra.ShellCompDirectiveNoFileComp)
}

// completeListed offers the entries of a list. If the server is slow or refuses, it offers nothing.
func completeListed[T any](path string, describe func(T) (value, about string)) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, typed string) (offers []cobra.Completion, _ cobra.ShellCompDirective) {
		ctx, cancel := context.WithTimeout(cmd.Context(), 5*time.Second)
		defer cancel()
		var entries []T
		if client, err := apiClient(); err == nil {
			entries, _ = api.List[T](ctx, client, path, nil, api.MaxPage)
		}
		for _, entry := range entries {
			if value, about := describe(entry); strings.HasPrefix(value, typed) {
				offers = append(offers, cobra.CompletionWithDesc(oneLine(value), oneLine(about)))
			}
		}
		return offers, cobra.ShellCompDirectiveNoFileComp
	}
}

var completeAgents = completeListed("/agents", func(a api.Agent) (string, string) { return a.Name, a.Description })

func completeFirst(complete cobra.CompletionFunc) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return complete(cmd, args, typed)
	}
}
