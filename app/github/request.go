package github

import (
	"context"
	"errors"
	"net/http"
	"time"

	gh "github.com/google/go-github/v66/github"
)

const (
	requestTimeout = 30 * time.Second
	maxRedirects   = 3
	pageSize       = 100
)

// request is one go-github call. It may be made twice, with different tokens.
type request[T any] func(*gh.Client) (T, *gh.Response, error)

// client is made anew for each request, because go-github remembers rate limits
// per client and by the wall clock. The gate does that job here.
func (a *App) client(transport http.RoundTripper) *gh.Client {
	c := gh.NewClient(&http.Client{Transport: transport, Timeout: requestTimeout, CheckRedirect: checkRedirect})
	c.BaseURL = a.api
	c.UserAgent = "pilotfish"
	return c
}

func (a *App) asApp() *gh.Client { return a.client(a.signed) }

// checkRedirect follows renames. It keeps credentials on GitHub's host, and stops
// a write from being replayed as a GET, which would look like success.
func checkRedirect(next *http.Request, via []*http.Request) error {
	first := via[0]
	if len(via) > maxRedirects || next.Method != first.Method || next.URL.Host != first.URL.Host || next.URL.Scheme != first.URL.Scheme {
		return http.ErrUseLastResponse
	}
	return nil
}

// send makes one request, unless GitHub has asked for a pause, and types its error.
func send[T any](ctx context.Context, g *gate, c *gh.Client, do request[T]) (T, error) {
	var none T
	if err := ctx.Err(); err != nil {
		return none, err
	}
	if err := g.open(); err != nil {
		return none, err
	}
	value, reply, err := do(c)
	if err == nil {
		g.succeeded()
		return value, nil
	}
	if reply == nil || reply.Response == nil {
		return none, err
	}
	return none, classify(g, reply.Response, err)
}

// call makes a request as an installation. A token that GitHub rejects is replaced once.
func call[T any](ctx context.Context, in *installation, s scope, do request[T]) (value T, err error) {
	for range 2 {
		var secret string
		if secret, err = in.token(ctx, s, time.Minute); err != nil {
			return value, err
		}
		value, err = send(ctx, in.gate, in.app.client(in.app.plain).WithAuthToken(secret), do)
		var refused *Refused
		if !errors.As(err, &refused) || refused.Status != http.StatusUnauthorized {
			break
		}
		in.forgetTokens()
	}
	return value, err
}

func read[T any](ctx context.Context, r *Repo, do request[T]) (T, error) {
	return call(ctx, r.in, scope{RepositoryIDs: []int64{r.id}}, do)
}

// write is read for requests that count against GitHub's content limits.
func write[T any](ctx context.Context, r *Repo, do request[T]) (T, error) {
	if err := r.in.gate.spend(priorityOf(ctx)); err != nil {
		var none T
		return none, err
	}
	return read(ctx, r, do)
}

// each visits a listing, page by page, until visit returns false.
func each[T any](ctx context.Context, r *Repo, list func(*gh.Client, gh.ListOptions) ([]T, *gh.Response, error), visit func(T) bool) error {
	for page := 1; page != 0; {
		options := gh.ListOptions{Page: page, PerPage: pageSize}
		items, err := read(ctx, r, func(c *gh.Client) ([]T, *gh.Response, error) {
			items, reply, err := list(c, options)
			if err == nil {
				page = reply.NextPage
			}
			return items, reply, err
		})
		if err != nil {
			return err
		}
		for _, item := range items {
			if !visit(item) {
				return nil
			}
		}
	}
	return nil
}
