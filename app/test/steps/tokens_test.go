package steps_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pilotfish/app/auth/tokens"
	"pilotfish/app/clients/api"
	"pilotfish/app/store"
	"pilotfish/app/test/testenv"
)

func readToken() *store.APIToken {
	return &store.APIToken{Name: "CI bot", Login: "@OctoCat", Scopes: []api.Scope{api.ScopeRead}}
}

func TestATokenWorksInItsScopesUntilItIsRevokedOrExpires(t *testing.T) {
	t.Parallel()
	testenv.Databases(t, func(t *testing.T, url string) {
		r := newRig(t, setup{database: url})
		refusal := func(secret string, scope api.Scope) string {
			return fmt.Sprint(errorOf(tokens.Check(t.Context(), r.store, secret, scope)))
		}
		token := readToken()
		secret := must(tokens.Create(t.Context(), r.store, token))(r)
		equal(r, "acts as", must(tokens.Check(t.Context(), r.store, secret, api.ScopeRead))(r).Login, writer)
		stored := must(r.read().APIToken(token.ID))(r)
		r.contains(fmt.Sprint(*stored), "!"+strings.TrimPrefix(secret, "pf_api_"))
		equal(r, "its use is noted", stored.UsedAt.IsZero(), false)
		r.contains(refusal(secret, api.ScopeRun), "lacks the scope run")
		r.contains(refusal(stored.Digest, api.ScopeRead), "unknown")

		r.ok(tokens.Revoke(t.Context(), r.store, token.ID))
		r.contains(refusal(secret, api.ScopeRead), "is revoked")
		r.contains(fmt.Sprint(tokens.Revoke(t.Context(), r.store, 99)), "there is no token 99")

		old := readToken()
		old.ExpiresAt = store.Now().Add(-time.Second)
		r.contains(refusal(must(tokens.Create(t.Context(), r.store, old))(r), api.ScopeRead), "is expired")
	})
}

func TestAFaultyTokenIsRefusedWithItsFix(t *testing.T) {
	t.Parallel()
	r := newRig(t, setup{})
	for want, spoil := range map[string]func(*store.APIToken){
		"up to 60 letters":   func(t *store.APIToken) { t.Name = strings.Repeat("n", 61) },
		"a token's name":     func(t *store.APIToken) { t.Name = "two\nlines" },
		"not a GitHub login": func(t *store.APIToken) { t.Login = "two words" },
		"a scope":            func(t *store.APIToken) { t.Scopes = nil },
		"review":             func(t *store.APIToken) { t.Scopes = []api.Scope{"admin"} },
		"as owner/name":      func(t *store.APIToken) { t.Repositories = []string{"shop"} },
	} {
		token := readToken()
		spoil(token)
		r.contains(fmt.Sprint(errorOf(tokens.Create(t.Context(), r.store, token))), want)
	}
	equal(r, "tokens stored", len(must(r.read().APITokens())(r)), 0)
}

func TestATokenCoversItsRepositoriesInAnyCase(t *testing.T) {
	t.Parallel()
	r := newRig(t, setup{})
	narrow := readToken()
	narrow.Repositories = []string{"Acme/Shop"}
	must(tokens.Create(t.Context(), r.store, narrow))(r)
	equal(r, "its own", tokens.Covers(narrow, "ACME/shop"), true)
	equal(r, "another", tokens.Covers(narrow, "acme/shop2"), false)
	equal(r, "with no list", tokens.Covers(readToken(), "acme/shop2"), true)
}
