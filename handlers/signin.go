package handlers

import (
	"errors"
	"net/http"
	"strings"

	"github.com/gin-gonic/gin"

	"pilotfish/app/signin"
	"pilotfish/app/task"
	"pilotfish/templates"
)

const stateCookie = "pilotfish_state"

func (h *Handlers) signIn() signin.SignIn { return signin.SignIn{Parts: h.Parts} }

func (h *Handlers) setCookie(c *gin.Context, name, value string, seconds int) {
	http.SetCookie(c.Writer, &http.Cookie{
		Name: name, Value: value, Path: "/", MaxAge: seconds, HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: strings.HasPrefix(h.URL(""), "https:"),
	})
}

func (h *Handlers) beginLink(c *gin.Context) {
	errand, err := h.signIn().OpenLink(c.Request.Context(), c.Param("ticket"))
	if err != nil {
		h.notice(c, err)
		return
	}
	h.toGitHub(c, errand)
}

func (h *Handlers) toGitHub(c *gin.Context, errand signin.Errand) {
	url, state, err := h.signIn().Begin(errand)
	if err != nil {
		h.notice(c, err)
		return
	}
	h.setCookie(c, stateCookie, state, 600)
	c.Redirect(http.StatusFound, url)
}

func (h *Handlers) signedIn(c *gin.Context) {
	state, _ := c.Cookie(stateCookie)
	h.setCookie(c, stateCookie, "", -1)
	if state == "" || state != c.Query("state") {
		h.notice(c, signin.ErrExpired)
		return
	}
	account, err := h.signIn().Finish(c.Request.Context(), state, c.Query("code"))
	var code string
	if err == nil {
		code, err = h.signIn().LinkCode(c.Request.Context(), account)
	}
	if err != nil {
		h.notice(c, err)
		return
	}
	h.say(c, http.StatusOK, templates.Say("link_finish", account.User.Login, "/pilotfish link "+code))
}

func (h *Handlers) notice(c *gin.Context, err error) {
	if refusal, ok := errors.AsType[task.Refusal](err); ok {
		h.say(c, http.StatusForbidden, string(refusal))
		return
	}
	h.unavailable(c, err)
}

func (h *Handlers) say(c *gin.Context, status int, text string) {
	c.Header("Cache-Control", "no-store")
	c.String(status, "%s\n", text)
}
