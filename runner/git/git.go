// Package git runs git so that nothing of the host's own git set-up takes part.
package git

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// Repo is where and how git runs.
type Repo struct {
	// Dir is the top of a worktree or a bare repository. Git does not look above it.
	Dir string
	// Env has NAME=value pairs that are added to the environment.
	Env []string
}

// Error is a git command that failed.
type Error struct {
	Args     []string
	ExitCode int
	Stderr   string
}

func (e *Error) Error() string {
	return fmt.Sprintf("git %s: exit status %d: %s", strings.Join(e.Args, " "), e.ExitCode, e.Stderr)
}

// settings outrank a repository's own config.
var settings = []string{
	"core.hooksPath=" + os.DevNull,
	"core.fsmonitor=false",
	"credential.helper=",
	"commit.gpgSign=false",
	"gc.auto=0",
	"maintenance.auto=false",
	"protocol.ext.allow=never",
	"http.lowSpeedLimit=1",
	"http.lowSpeedTime=300",
}

var inherited = []string{
	"PATH",
	"HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy", "NO_PROXY", "no_proxy",
	"SSL_CERT_FILE", "SSL_CERT_DIR", "GIT_SSL_CAINFO", "GIT_SSL_CAPATH", "CURL_CA_BUNDLE",
}

// Args puts the options that turn off hooks, helpers and upkeep before args.
// It serves, with Environ, those who start git themselves.
func Args(args ...string) []string {
	var all []string
	for _, setting := range settings {
		all = append(all, "-c", setting)
	}
	return append(all, args...)
}

// Environ is the part of git's environment that owes nothing to the host.
func Environ() []string {
	return []string{
		"LC_ALL=C",
		"GIT_CONFIG_NOSYSTEM=1",
		"GIT_CONFIG_GLOBAL=" + os.DevNull,
		"GIT_ATTR_NOSYSTEM=1",
		"GIT_TERMINAL_PROMPT=0",
		"GIT_NO_REPLACE_OBJECTS=1",
	}
}

// Command prepares a git command. When ctx ends, git and its helpers are killed.
func (r Repo) Command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", Args(args...)...)
	cmd.Dir = r.Dir
	cmd.Env = Environ()
	for _, name := range inherited {
		if value, ok := os.LookupEnv(name); ok {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	if dir, err := filepath.Abs(r.Dir); err == nil {
		cmd.Env = append(cmd.Env, "GIT_CEILING_DIRECTORIES="+filepath.Dir(dir))
	}
	cmd.Env = append(cmd.Env, r.Env...)
	// A group of its own also keeps a terminal's Ctrl-C from cutting a graceful shutdown short.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = 5 * time.Second
	return cmd
}

// Run returns git's standard output without its final newline, also beside an *Error.
func (r Repo) Run(ctx context.Context, args ...string) (string, error) {
	return Output(ctx, r.Command(ctx, args...))
}

// Output is Run for a Command that the caller has adjusted, with a Stdin for instance.
func Output(ctx context.Context, cmd *exec.Cmd) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	out := strings.TrimSuffix(stdout.String(), "\n")
	args := cmd.Args[1+len(Args()):]
	var exit *exec.ExitError
	switch {
	case err == nil:
		return out, nil
	case ctx.Err() != nil:
		err = ctx.Err()
	case errors.As(err, &exit):
		return out, &Error{Args: args, ExitCode: exit.ExitCode(), Stderr: strings.TrimSpace(stderr.String())}
	}
	return "", fmt.Errorf("git %s: %w", strings.Join(args, " "), err)
}

// WithToken returns a Repo that presents a GitHub token to cloneURL's host, and to no other.
// The token travels in the environment, so it is in neither the process list nor a file.
func (r Repo) WithToken(cloneURL, token string) Repo {
	remote, err := url.Parse(cloneURL)
	if err != nil || remote.Host == "" || token == "" {
		return r
	}
	count := 0
	for _, pair := range r.Env {
		if value, ok := strings.CutPrefix(pair, "GIT_CONFIG_COUNT="); ok {
			count, _ = strconv.Atoi(value)
		}
	}
	credential := base64.StdEncoding.EncodeToString([]byte("x-access-token:" + token))
	key := fmt.Sprintf("http.%s://%s/.extraHeader", remote.Scheme, remote.Host)
	r.Env = append(slices.Clone(r.Env),
		// The header is a list, and an empty value drops any earlier token from it.
		fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, key),
		fmt.Sprintf("GIT_CONFIG_VALUE_%d=", count),
		fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count+1, key),
		fmt.Sprintf("GIT_CONFIG_VALUE_%d=Authorization: Basic %s", count+1, credential),
		fmt.Sprintf("GIT_CONFIG_COUNT=%d", count+2),
	)
	return r
}
