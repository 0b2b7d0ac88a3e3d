package github

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	gh "github.com/google/go-github/v66/github"
)

// OAuth signs people in with the App.
type OAuth struct {
	app              *App
	clientID, secret string
}

// UserToken lets the App act as a person. Refresh and Expires are zero if the App's tokens are set never to expire.
type UserToken struct {
	Access, Refresh string
	Expires         time.Time
}

// OAuth takes the client id and a client secret from the App's settings page.
func (a *App) OAuth(clientID, secret string) *OAuth { return &OAuth{a, clientID, secret} }

// AuthorizeURL is where to send a browser. verifier is a random text of 43 to 128 characters
// that Exchange needs again, and redirect is one of the App's callback URLs.
func (o *OAuth) AuthorizeURL(state, verifier, redirect string) string {
	digest := sha256.Sum256([]byte(verifier))
	return o.app.web.String() + "login/oauth/authorize?" + url.Values{
		"client_id": {o.clientID}, "state": {state}, "redirect_uri": {redirect},
		"code_challenge": {base64.RawURLEncoding.EncodeToString(digest[:])}, "code_challenge_method": {"S256"},
	}.Encode()
}

// Exchange spends the code that the browser brought back. One that is used, late or
// not this verifier's gives *Refused with 400; a wrong client secret gives 401.
func (o *OAuth) Exchange(ctx context.Context, code, verifier, redirect string) (UserToken, error) {
	return o.grant(ctx, url.Values{"code": {code}, "code_verifier": {verifier}, "redirect_uri": {redirect}})
}

// Refresh spends a refresh token, and ends the access token that came with it. It is refused as Exchange is.
func (o *OAuth) Refresh(ctx context.Context, refresh string) (UserToken, error) {
	return o.grant(ctx, url.Values{"grant_type": {"refresh_token"}, "refresh_token": {refresh}})
}

// grantReply comes with status 200 also when it is a refusal.
type grantReply struct {
	Access      string `json:"access_token"`
	Refresh     string `json:"refresh_token"`
	Seconds     int    `json:"expires_in"`
	Error       string `json:"error"`
	Description string `json:"error_description"`
}

func (o *OAuth) grant(ctx context.Context, form url.Values) (UserToken, error) {
	a, asked := o.app, o.app.now()
	form.Set("client_id", o.clientID)
	form.Set("client_secret", o.secret)
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, a.web.String()+"login/oauth/access_token", strings.NewReader(form.Encode()))
	if err != nil {
		return UserToken{}, err
	}
	req.Header = http.Header{"Accept": {"application/json"}, "Content-Type": {"application/x-www-form-urlencoded"}, "User-Agent": {"pilotfish"}}
	// A gate of its own, so that a flood of sign-ins cannot pause the App.
	got, err := send(ctx, &gate{now: a.now}, a.client(a.plain), func(c *gh.Client) (got grantReply, reply *gh.Response, err error) {
		reply, err = c.Do(ctx, req, &got)
		return got, reply, err
	})
	switch {
	case errors.Is(err, ErrNotFound), got.Error == "incorrect_client_credentials":
		return UserToken{}, &Refused{Status: http.StatusUnauthorized, Message: "the client id or the client secret is not the one on the App's settings page"}
	case err != nil:
		return UserToken{}, err
	case got.Access == "":
		return UserToken{}, &Refused{Status: http.StatusBadRequest, Message: cmp.Or(got.Description, got.Error, "no token was given")}
	}
	made := UserToken{Access: got.Access, Refresh: got.Refresh}
	if got.Seconds > 0 {
		made.Expires = asked.Add(time.Duration(got.Seconds) * time.Second)
	}
	return made, nil
}

// UserClient acts as a person, with the rights that both they and the App have.
// A token that has expired or was revoked gives *Refused with 401.
type UserClient struct {
	app    *App
	access string
	gate   *gate
}

// AsUser takes a UserToken's Access.
func (a *App) AsUser(access string) *UserClient { return &UserClient{a, access, &gate{now: a.now}} }

func (u *UserClient) client() *gh.Client { return u.app.client(u.app.plain).WithAuthToken(u.access) }

// Me is the person whose token this is.
func (u *UserClient) Me(ctx context.Context) (User, error) {
	me, err := send(ctx, u.gate, u.client(), func(c *gh.Client) (*gh.User, *gh.Response, error) { return c.Users.Get(ctx, "") })
	return toUser(me), err
}

// CreateReview submits the person's review in the repository owner/name. It is not idempotent.
func (u *UserClient) CreateReview(ctx context.Context, repoName string, pull int, n NewReview) (Review, error) {
	owner, name, err := splitName(repoName)
	if err != nil {
		return Review{}, err
	}
	made, err := send(ctx, u.gate, u.client(), n.submit(ctx, owner, name, pull))
	if err != nil {
		return Review{}, fmt.Errorf("review %s#%d: %w", repoName, pull, err)
	}
	return toReview(made), nil
}
