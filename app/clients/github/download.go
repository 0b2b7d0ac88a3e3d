package github

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"
)

// ErrTooLarge means that a download is over the size that the caller allows.
var ErrTooLarge = errors.New("the file is too large")

const downloadTimeout = 2 * time.Minute

// Download fetches an Attachment's URL, with no credentials and only from where GitHub keeps attachments.
// It returns ErrNotFound for a link that has expired or that needs a person to be signed in.
func (a *App) Download(ctx context.Context, link string, maxBytes int) ([]byte, error) {
	u, err := url.Parse(link)
	if err != nil || !a.isAttachment(u) {
		return nil, fmt.Errorf("the link is not to an attachment on %s: %w", a.web.Host, ErrNotFound)
	}
	reply, err := a.fetch(ctx, u, a.isStorage)
	if err != nil {
		return nil, err
	}
	defer reply.Body.Close()
	tooLarge := fmt.Errorf("%w: the limit is %d bytes", ErrTooLarge, maxBytes)
	if reply.ContentLength > int64(maxBytes) {
		return nil, tooLarge
	}
	data, err := io.ReadAll(io.LimitReader(reply.Body, int64(maxBytes)+1))
	if err != nil {
		return nil, fmt.Errorf("download %s: %w", unsigned(u), err)
	}
	if len(data) > maxBytes {
		return nil, tooLarge
	}
	return data, nil
}

// fetch gets a link with no credentials, asking only places that are allowed. The caller closes the body.
func (a *App) fetch(ctx context.Context, link *url.URL, allowed func(*url.URL) bool) (*http.Response, error) {
	check := func(next *http.Request, via []*http.Request) error {
		if len(via) > maxRedirects || !allowed(next.URL) {
			return fmt.Errorf("it leads to %s, which is not GitHub's storage: %w", unsigned(next.URL), ErrNotFound)
		}
		next.Header.Del("Referer") // would pass the signature on
		next.Header.Set("User-Agent", "pilotfish")
		return nil
	}
	failed := func(err error) (*http.Response, error) {
		if withLink, ok := errors.AsType[*url.Error](err); ok {
			err = withLink.Err
		}
		return nil, fmt.Errorf("download %s: %w", unsigned(link), err)
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, link.String(), nil)
	if err == nil {
		err = check(req, nil)
	}
	if err != nil {
		return failed(err)
	}
	reply, err := (&http.Client{Timeout: downloadTimeout, CheckRedirect: check}).Do(req)
	if err != nil {
		return failed(err)
	}
	if reply.StatusCode == http.StatusOK {
		return reply, nil
	}
	_ = reply.Body.Close()
	switch reply.StatusCode {
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusGone:
		return failed(ErrNotFound)
	default:
		return failed(errors.New(reply.Status))
	}
}

// unsigned is a link without its query, which grants access and must stay out of logs.
func unsigned(u *url.URL) string { return u.Scheme + "://" + u.Host + u.EscapedPath() }
