package handlers

import (
	"net/http"
	"strings"

	"github.com/gin-gonic/gin"

	"pilotfish/app/auth/signin"
	"pilotfish/templates"
)

const stateCookie = "pilotfish_state"

func (h *Handlers) setCookie(c *gin.Context, name, value string, seconds int) {
	http.SetCookie(c.Writer, &http.Cookie{
		Name: name, Value: value, Path: "/", MaxAge: seconds, HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: strings.HasPrefix(h.Config().URL(""), "https:"),
	})
}

func (h *Handlers) beginLink(c *gin.Context) {
	errand, err := h.SignIn.OpenLink(c.Request.Context(), c.Param("ticket"))
	if err != nil {
		h.notice(c, err)
		return
	}
	h.toGitHub(c, errand)
}

func (h *Handlers) toGitHub(c *gin.Context, errand signin.Errand) {
	url, state, err := h.SignIn.Begin(errand)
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
	account, err := h.SignIn.Finish(c.Request.Context(), state, c.Query("code"))
	if err == nil && account.SlackUser == "" {
		h.startSession(c, account)
		return
	}
	var code string
	if err == nil {
		code, err = h.SignIn.LinkCode(c.Request.Context(), account)
	}
	if err != nil {
		h.notice(c, err)
		return
	}
	h.page(c, http.StatusOK, "notice", templates.Say("link_finish", account.User.Login, "/pilotfish link "+code))
}
