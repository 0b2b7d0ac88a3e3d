package signin

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"pilotfish/app/clients/github"
	"pilotfish/app/store"
	"pilotfish/app/task"
	"pilotfish/templates"
)

// Linking goes from Slack to GitHub and back. The way back matters: without it, somebody could pass
// their link to a colleague, and have the colleague's GitHub account tied to their own Slack user.

// OfferLink gives a Slack user the address at which to start.
func (s SignIn) OfferLink(ctx context.Context, slackUser string) (string, error) {
	if _, err := s.oauth(); err != nil {
		return "", err
	}
	secret := rand.Text()
	return s.Config().URL("/auth/link/" + secret), s.Issue(ctx, "link", secret, Errand{SlackUser: slackUser}, shortLived)
}

// OpenLink spends the secret in that address.
func (s SignIn) OpenLink(ctx context.Context, secret string) (errand Errand, err error) {
	err = s.Spend(ctx, "link", secret, &errand)
	return errand, err
}

// LinkCode is what the person who signed in types in Slack. It works only for the Slack user who began.
func (s SignIn) LinkCode(ctx context.Context, a Account) (string, error) {
	code := rand.Text()[:10]
	return code, s.Issue(ctx, "code "+a.SlackUser, code, a, shortLived)
}

// ConfirmLink ties the two accounts, and returns the login.
func (s SignIn) ConfirmLink(ctx context.Context, slackUser, code string) (string, error) {
	var a Account
	if err := s.Spend(ctx, "code "+slackUser, strings.ToUpper(strings.Trim(code, "`")), &a); errors.Is(err, ErrExpired) {
		return "", templates.Refuse("link_wrong_code")
	} else if err != nil {
		return "", err
	}
	return a.User.Login, s.keep(ctx, &store.Link{SlackUser: slackUser, Login: a.User.Login, UserID: a.User.ID}, a.Token)
}

func (s SignIn) keep(ctx context.Context, link *store.Link, token github.UserToken) error {
	plain, err := json.Marshal(token)
	if err != nil {
		return err
	}
	link.Sealed = s.Box.Seal("token "+link.SlackUser, plain)
	return s.Store.SaveLink(ctx, link)
}

// PersonOf is the GitHub account that a Slack user acts as. Its Login is empty if there is none.
func (s SignIn) PersonOf(ctx context.Context, slackUser string) (task.Person, error) {
	if login := s.Config().GitHubLogin(slackUser); login != "" {
		return task.Person{Login: login}, nil
	}
	link, err := s.Store.Read(ctx).LinkOfSlack(slackUser)
	if link == nil {
		return task.Person{}, err
	}
	// A login that was given up can be taken by somebody else.
	account, err := s.GitHub.Account(ctx, link.Login)
	if errors.Is(err, github.ErrNotFound) || err == nil && account.ID != link.UserID {
		err = templates.Refuse("link_renamed")
	}
	return task.Person{Login: link.Login, UserID: link.UserID}, err
}

// SlackUserOf is the Slack user who acts as a login, or "".
func (s SignIn) SlackUserOf(ctx context.Context, login string) (string, error) {
	if user := s.Config().SlackUser(login); user != "" {
		return user, nil
	}
	link, err := s.Store.Read(ctx).LinkOfLogin(login)
	if link == nil {
		return "", err
	}
	return link.SlackUser, nil
}

// AsUser acts with a linked person's own token, renewed if need be. It is nil for somebody who has none.
func (s SignIn) AsUser(ctx context.Context, login string) (client *github.UserClient, err error) {
	// A refresh token works once.
	err = s.Store.Exclusive(ctx, "link:"+strings.ToLower(login), func() error {
		link, err := s.Store.Read(ctx).LinkOfLogin(login)
		oauth, off := s.oauth()
		if link == nil || off != nil {
			return err
		}
		var token github.UserToken
		if plain, err := s.Box.Open("token "+link.SlackUser, link.Sealed); err != nil || json.Unmarshal(plain, &token) != nil {
			return nil
		}
		if !token.Expires.IsZero() && token.Expires.Sub(s.Now()) < 5*time.Minute {
			if token, err = oauth.Refresh(ctx, token.Refresh); err != nil {
				return err
			}
			if err := s.keep(ctx, link, token); err != nil {
				return err
			}
		}
		client = s.GitHub.AsUser(token.Access)
		return nil
	})
	return client, err
}
