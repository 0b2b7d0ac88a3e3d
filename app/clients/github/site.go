package github

import (
	"net/url"
	"strings"
)

// Site is where one GitHub serves each thing. Git and sign-in are always at Web.
type Site struct {
	Web, API string
	// NoReply is the domain of the addresses that tie a commit to an account.
	NoReply string
	// Cloud means that GitHub runs it, and so reaches only public addresses.
	Cloud bool
	// imageHosts serve attachments under signed links, and storageHosts are where a link may redirect to.
	imageHosts, storageHosts []string
}

// sites has each kind of GitHub. In them, {host} is the site's host and {web} its whole URL.
var sites = []struct {
	// hosts is a host, or the end of one. The last row takes any.
	hosts string
	Site
}{
	{"github.com", Site{
		API: "https://api.{host}", Cloud: true,
		imageHosts: []string{"private-user-images.githubusercontent.com", "user-images.githubusercontent.com"},
		storageHosts: []string{
			"objects.githubusercontent.com",
			// In full, because anyone can register a bucket of a similar name.
			"github-production-user-asset-6210df.s3.amazonaws.com",
			"github-production-repository-file-5c1aeb.s3.amazonaws.com",
		},
	}},
	// Enterprise Cloud with data residency.
	{".ghe.com", Site{API: "https://api.{host}", Cloud: true, imageHosts: []string{"objects-origin.{host}"}}},
	// Enterprise Server, which has a media host if it isolates subdomains.
	{"", Site{API: "{web}/api/v3", imageHosts: []string{"media.{host}"}}},
}

// SiteAt derives a Site from the address of its pages, or of a cloud's API. Anything that is no URL gives github.com.
func SiteAt(webURL string) Site {
	web, err := url.Parse(strings.TrimRight(webURL, "/"))
	if err != nil || web.Host == "" {
		web = &url.URL{Host: "github.com"}
	}
	web.Host = strings.ToLower(web.Host)
	site, bare := sites[len(sites)-1].Site, strings.TrimPrefix(strings.TrimPrefix(web.Hostname(), "www."), "api.")
	for _, row := range sites {
		if bare == row.hosts || strings.HasPrefix(row.hosts, ".") && strings.HasSuffix(bare, row.hosts) {
			site, web = row.Site, &url.URL{Scheme: "https", Host: bare}
			break
		}
	}
	fill := strings.NewReplacer("{host}", web.Host, "{web}", web.String()).Replace
	site.Web, site.API, site.NoReply = web.String(), fill(site.API), "users.noreply."+web.Hostname()
	site.imageHosts = strings.Fields(fill(strings.Join(site.imageHosts, " ")))
	return site
}
