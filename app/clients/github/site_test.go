package github_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"

	"pilotfish/app/clients/github"
	"pilotfish/app/demo/fake/fakegithub"
	"pilotfish/app/task"
)

func TestEveryAddressFollowsFromTheWebURL(t *testing.T) {
	const public, tenant = "https://github.com https://api.github.com users.noreply.github.com true",
		"https://acme.ghe.com https://api.acme.ghe.com users.noreply.acme.ghe.com true"
	for web, want := range map[string]string{
		"": public, "https://GitHub.com/": public, "https://api.github.com": public, "http://www.github.com": public,
		"https://acme.ghe.com": tenant, "https://api.acme.ghe.com": tenant,
		"https://api.example.com:8443": "https://api.example.com:8443 https://api.example.com:8443/api/v3 users.noreply.api.example.com false",
		"https://notghe.com":           "https://notghe.com https://notghe.com/api/v3 users.noreply.notghe.com false",
		"https://mygithub.com":         "https://mygithub.com https://mygithub.com/api/v3 users.noreply.mygithub.com false",
	} {
		site := github.SiteAt(web)
		equal(t, fmt.Sprint(site.Web, " ", site.API, " ", site.NoReply, " ", site.Cloud), want)
	}
}

type transportFunc func(*http.Request) (*http.Response, error)

func (f transportFunc) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// The tenant's hosts exist only in this test's transport.
func TestATenantWithDataResidencyIsServed(t *testing.T) {
	// As a subtest it runs beside no other test, which would meet that transport.
	t.Run("alone", serveTenant)
}

func serveTenant(t *testing.T) {
	const (
		id     = "d81c6ab2-52a6-4ebf-b0c8-125492bd9662"
		link   = "https://acme.ghe.com/user-attachments/assets/" + id
		signed = "https://objects-origin.acme.ghe.com/github-production-user-asset-6210df/1/2-" + id + ".png?signature=1"
	)
	w, ctx, direct := setUp(t), t.Context(), http.DefaultTransport
	defer func() { http.DefaultTransport = direct }()
	http.DefaultTransport = transportFunc(func(r *http.Request) (*http.Response, error) {
		reply := httptest.NewRecorder()
		switch address := r.URL.String(); {
		case address == signed:
			_, _ = reply.WriteString("image")
		case address == "https://api.acme.ghe.com/graphql":
			_, _ = reply.WriteString(`{"data":{}}`)
		case address == "https://api.acme.ghe.com/repos/"+w.remote.Name+"/issues/1":
			_ = json.NewEncoder(reply).Encode(map[string]string{"body": "![a](" + link + ")", "body_html": `<img src="` + signed + `">`})
		case r.URL.Host == "api.acme.ghe.com":
			r = r.Clone(ctx)
			r.URL, r.Host = must(url.Parse(w.fake.APIURL+r.URL.RequestURI())), ""
			return direct.RoundTrip(r)
		default:
			return nil, errors.New("the tenant has no " + address)
		}
		return reply.Result(), nil
	})
	o := w.options()
	o.APIURL, o.WebURL = "", "https://acme.ghe.com"
	app := must(github.New(o))
	repo := app.Repo(task.Repo{InstallationID: w.remote.InstallationID, RepoID: w.remote.ID, RepoName: w.remote.Name})

	me := must(app.Identity(ctx))
	equal(t, me.Email, fmt.Sprintf("%d+%s@users.noreply.acme.ghe.com", me.UserID, fakegithub.BotLogin))
	found := must(repo.Attachments(ctx, 1, 0))
	equal(t, fmt.Sprint(found), fmt.Sprint([]github.Attachment{{Original: link, URL: signed}}))
	equal(t, string(must(app.Download(ctx, signed, 10))), "image")
	notFound(t, errorOf(app.Download(ctx, "https://objects-origin.other.ghe.com/a", 10)))
	equal(t, repo.MarkReady(ctx, github.Pull{NodeID: "PR_1", Draft: true}), nil)
}
