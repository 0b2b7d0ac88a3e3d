package github_test

import (
	"encoding/json"
	"fmt"
	"html"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pilotfish/app/clients/github"
	"pilotfish/app/demo/fake/fakegithub"
)

func manifestFor(home string) string {
	return fmt.Sprintf(`{"name":"Globex Agents","url":%q,"hook_attributes":{"url":"%[1]s/hook"},"redirect_url":"%[1]s/created",
		"setup_url":"%[1]s/installed","callback_urls":[%q],"default_permissions":%s,"default_events":%s}`,
		home, callback, must(json.Marshal(github.Permissions)), must(json.Marshal(github.Events)))
}

// press submits a page's form, and returns where the browser is sent.
func (w *world) press(t *testing.T, page visited, button string) *url.URL {
	t.Helper()
	form := regexp.MustCompile(`action="([^"]+)"><button>` + button + `<`).FindStringSubmatch(page.text)
	if form == nil {
		t.Fatalf("no %s button in: %s", button, page.text)
	}
	return browse(t, "POST", w.fake.WebURL+html.UnescapeString(form[1]), nil).next
}

func receiver(t *testing.T) string {
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusAccepted) }))
	t.Cleanup(s.Close)
	return s.URL
}

func TestFromManifestToInstallation(t *testing.T) {
	w, ctx, home := setUp(t), t.Context(), receiver(t)
	must(w.fake.AddRepo(fakegithub.RepoOptions{Name: "globex/shop", NotInstalled: true}))
	page := browse(t, "POST", w.fake.WebURL+"/organizations/globex/settings/apps/new?state=s1", url.Values{"manifest": {manifestFor(home)}})
	back := w.press(t, page, "Create GitHub App")
	equal(t, back.Path+" "+back.Query().Get("state"), "/created s1")
	code := back.Query().Get("code")

	w.fake.SetFault(fakegithub.Once("POST", "/conversions", fakegithub.Fault{Status: 502}))
	equal(t, strings.Contains(errorOf(github.ConvertManifest(ctx, w.fake.APIURL, code)).Error(), code), false)
	made := must(github.ConvertManifest(ctx, w.fake.APIURL, code))
	equal(t, made, github.NewApp{
		ID: w.fake.AppID, Slug: fakegithub.Slug, PEM: string(w.fake.PrivateKey), WebhookSecret: w.fake.WebhookSecret,
		ClientID: w.fake.ClientID, ClientSecret: w.fake.ClientSecret, URL: w.fake.WebURL + "/apps/pilotfish", Owner: "globex",
	})
	notFound(t, errorOf(github.ConvertManifest(ctx, w.fake.APIURL, code)))
	notFound(t, errorOf(github.ConvertManifest(ctx, w.fake.APIURL, "not/a/code")))
	equal(t, must(w.app.HookURL(ctx)), home+"/hook")

	notFound(t, func() error { _, _, err := w.app.FindRepo(ctx, "globex/shop"); return err }())
	back = w.press(t, browse(t, "GET", made.URL+"/installations/new?state=s2", nil), "Install")
	in := must(w.app.Installations(ctx))[1]
	equal(t, back.String(), fmt.Sprintf("%s/installed?installation_id=%d&setup_action=install&state=s2", home, in.ID))
	equal(t, maps.Equal(in.Permissions, github.Permissions), true)
	equal(t, must(w.app.Repositories(ctx, in.ID))[0].Name, "globex/shop")
}

// Every other test runs with the stand-in's defaults, so this shows that the exported lists are enough.
func TestTheStandInGrantsOnlyWhatIsAskedFor(t *testing.T) {
	info := must(setUp(t).app.Describe(t.Context()))
	if !maps.Equal(info.Permissions, github.Permissions) || !slices.Equal(info.Events, github.Events) {
		t.Errorf("got %+v", info)
	}
}

func TestBadManifestsAreRefused(t *testing.T) {
	w := setUp(t)
	for words, swap := range map[string][2]string{
		"34 characters":         {"Globex Agents", strings.Repeat("x", 35)},
		"reserved":              {"Globex Agents", "acme"},
		"unsupported":           {`"repository"`, `"installation"`},
		"not supported by perm": {`"checks":"write",`, ""},
		"not included":          {`"contents"`, `"content"`},
		"valid URL":             {callback, "/callback"},
		"unknown field":         {"setup_url", "setup"},
	} {
		spoilt := strings.Replace(manifestFor("https://pilotfish.example"), swap[0], swap[1], 1)
		if page := browse(t, "POST", w.fake.WebURL+"/settings/apps/new", url.Values{"manifest": {spoilt}}); page.status != 422 || !strings.Contains(page.text, words) {
			t.Errorf("got %+v, want %q", page, words)
		}
	}
}
