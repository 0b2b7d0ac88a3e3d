package handlers

import (
	"bytes"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"net/http"
	"strings"

	"github.com/gin-gonic/gin"

	"pilotfish/app/auth/signin"
	"pilotfish/app/store"
	"pilotfish/app/task"
	"pilotfish/templates"
	"pilotfish/templates/pages"
)

const (
	sessionCookie = "pilotfish_session"
	formLimit     = 1 << 20
	visitorKey    = "visitor"
)

// Guarded sets the headers of every page: nothing runs, loads or frames it but what this server serves.
func Guarded(c *gin.Context) {
	c.Header("Content-Security-Policy", "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "+
		"form-action 'self'; frame-ancestors 'none'; base-uri 'none'")
	c.Header("X-Content-Type-Options", "nosniff")
	c.Header("Referrer-Policy", "same-origin")
	c.Header("Cache-Control", "no-store")
}

// visitor is somebody who is signed in.
type visitor struct {
	task.Person
	session string
}

// csrf is what a form must send back. Only the session's browser can know it.
func (v visitor) csrf() string { return signin.Digest("csrf", v.session) }

func sameSecret(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }

func visitorOf(c *gin.Context) visitor {
	found, _ := c.Get(visitorKey)
	v, _ := found.(visitor)
	return v
}

// signedInOnly lets nobody else see a page, or send a form that was not made for them.
func (h *Handlers) signedInOnly(c *gin.Context) {
	session, _ := c.Cookie(sessionCookie)
	person, err := h.SignIn.Session(c.Request.Context(), session)
	if errors.Is(err, signin.ErrExpired) {
		h.page(c, http.StatusUnauthorized, "signin", pages.SignIn{Next: c.Request.URL.RequestURI(), Possible: h.Config().GitHub.ClientID != "", Help: templates.Say("signin_private")})
		c.Abort()
		return
	}
	v := visitor{person, session}
	c.Set(visitorKey, v)
	if err == nil && c.Request.Method == http.MethodPost {
		c.Request.Body = http.MaxBytesReader(c.Writer, c.Request.Body, formLimit)
		if c.Request.ParseForm() != nil || !sameSecret(c.Request.PostForm.Get("csrf"), v.csrf()) {
			err = templates.Refuse("form_stale")
		}
	}
	if err != nil {
		h.notice(c, err)
		c.Abort()
	}
}

func (h *Handlers) beginSignIn(c *gin.Context) {
	next := c.Query("next")
	// Only a path of ours may follow, or the link could lead anywhere.
	if !strings.HasPrefix(next, "/") || strings.HasPrefix(next, "//") || strings.ContainsAny(next, "\\\t\r\n") || len(next) > 500 {
		next = "/"
	}
	h.toGitHub(c, signin.Errand{Next: next})
}

func (h *Handlers) startSession(c *gin.Context, account signin.Account) {
	session, err := h.SignIn.StartSession(c.Request.Context(), account)
	if err != nil {
		h.notice(c, err)
		return
	}
	h.setCookie(c, sessionCookie, session, int(signin.SessionLasts.Seconds()))
	c.Redirect(http.StatusSeeOther, account.Next)
}

func (h *Handlers) signOut(c *gin.Context) (string, error) {
	h.setCookie(c, sessionCookie, "", -1)
	return "/", h.SignIn.EndSession(c.Request.Context(), visitorOf(c).session)
}

func (h *Handlers) page(c *gin.Context, status int, name string, data any) {
	frame := pages.Frame{Name: name, Data: data}
	if v := visitorOf(c); v.Login != "" {
		frame.Login, frame.Admin, frame.CSRF, frame.Nonce = v.Login, h.Console.Access.Admin(v.Login), v.csrf(), rand.Text()
	}
	var html bytes.Buffer
	if err := pages.Render(&html, frame); err != nil {
		h.unavailable(c, err)
		return
	}
	c.Data(status, "text/html; charset=utf-8", html.Bytes())
}

// notice is the page for an error. What may not be seen looks like what is not there.
func (h *Handlers) notice(c *gin.Context, err error) {
	if refusal, ok := errors.AsType[task.Refusal](err); ok {
		h.page(c, http.StatusForbidden, "notice", string(refusal))
	} else if errors.Is(err, store.ErrNotFound) {
		h.page(c, http.StatusNotFound, "notice", templates.Say("not_found"))
	} else {
		h.Log.Error("request failed", "route", c.FullPath(), "id", c.Param("id"), "error", err)
		h.page(c, http.StatusServiceUnavailable, "notice", templates.Say("server_fault"))
	}
}
