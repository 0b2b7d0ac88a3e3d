package setup

import (
	"context"
	"crypto/rand"
	"net/netip"
	"net/url"
	"regexp"
	"strings"

	"pilotfish/app/clients/github"
	"pilotfish/templates"
)

var (
	// Hosts go into the pages' Content-Security-Policy, so nothing else may pass for one.
	hostAndPort = regexp.MustCompile(`^([a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?|\[[0-9a-f:]{2,39}\])(:\d{1,5})?$`)
	login       = regexp.MustCompile(`^[A-Za-z0-9][\w-]{0,38}$`)
)

// Address says where Pilotfish and GitHub find each other. Organization is empty for a personal account,
// and Enterprise for github.com.
type Address struct {
	PublicURL, Organization, Enterprise string
	// Public lets people outside the owning account sign in.
	Public bool
}

// WebURL is GitHub's site.
func (a Address) WebURL() string { return github.SiteAt(a.Enterprise).Web }

// APIURL is that site's API.
func (a Address) APIURL() string { return github.SiteAt(a.Enterprise).API }

// webAddress reads a URL as people type one. It has no user, query or last slash.
func webAddress(text string) (*url.URL, bool) {
	if text = strings.TrimSpace(text); !strings.Contains(text, "://") {
		text = "https://" + text
	}
	u, err := url.Parse(strings.TrimRight(text, "/"))
	if err != nil || len(text) > 500 || u.User != nil || strings.ContainsAny(text, "?#") {
		return nil, false
	}
	u.Host = strings.ToLower(u.Host)
	return u, (u.Scheme == "https" || u.Scheme == "http") && hostAndPort.MatchString(u.Host)
}

func private(host string) bool {
	if ip, err := netip.ParseAddr(host); err == nil {
		return !ip.IsGlobalUnicast() || ip.IsPrivate()
	}
	return !strings.Contains(host, ".") || strings.HasSuffix(host, ".localhost") || strings.HasSuffix(host, ".local")
}

func loginIn(text string) string { return strings.TrimPrefix(strings.TrimSpace(text), "@") }

func (a Address) cleaned() (clean Address, err error) {
	if strings.TrimSpace(a.Enterprise) != "" {
		u, ok := webAddress(a.Enterprise)
		if !ok || u.Path != "" && u.Path != "/api/v3" {
			return clean, templates.Refuse("setup_enterprise")
		}
		if web := github.SiteAt(u.Scheme + "://" + u.Host).Web; web != clean.WebURL() {
			clean.Enterprise = web
		}
	}
	u, ok := webAddress(a.PublicURL)
	if !ok || u.Path != "" {
		return clean, templates.Refuse("setup_address")
	}
	if github.SiteAt(clean.Enterprise).Cloud && private(u.Hostname()) {
		return clean, templates.Refuse("setup_private", u.Host)
	}
	clean.PublicURL, clean.Organization, clean.Public = u.Scheme+"://"+u.Host, loginIn(a.Organization), a.Public
	if clean.Organization != "" && !login.MatchString(clean.Organization) {
		return clean, templates.Refuse("setup_organization")
	}
	return clean, nil
}

// SetAddress is the Step AskAddress.
func (s *Setup) SetAddress(ctx context.Context, typed Address) error {
	address, err := typed.cleaned()
	if err != nil {
		return err
	}
	return s.save(ctx, func(d *Draft) { d.Address, d.State = address, rand.Text() })
}
