package github

import (
	"context"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// Attachment is an image or a file that someone uploaded into a text.
type Attachment struct {
	Original string // the URL as the Markdown has it
	URL      string // for Download; if signed, it lasts about five minutes
}

type renderedText struct {
	Markdown string `json:"body"`
	HTML     string `json:"body_html"`
}

// Attachments lists those in a conversation comment or, if commentID is 0, in the body of the issue or pull request.
func (r *Repo) Attachments(ctx context.Context, number int, commentID int64) ([]Attachment, error) {
	from := r.path("issues/%d", number)
	if commentID != 0 {
		from = r.path("issues/comments/%d", commentID)
	}
	rendered := func(req *http.Request) { req.Header.Set("Accept", "application/vnd.github.full+json") }
	text, err := read(ctx, r, direct[renderedText](ctx, http.MethodGet, from, nil, rendered))
	if err != nil {
		return nil, err
	}
	return r.in.app.attachments(text), nil
}

var (
	writtenLink = regexp.MustCompile("https?://[^\\s<>()\\[\\]\"'`]*[^\\s<>()\\[\\]\"'`.,:;!?*_~]")
	uploadID    = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
)

// attachments goes by the HTML, so links in code and in hidden comments do not count.
// GitHub swaps an image's link for a signed one, and the two share the upload's id.
func (a *App) attachments(text renderedText) []Attachment {
	written := map[string]string{}
	for _, link := range writtenLink.FindAllString(text.Markdown, -1) {
		if key := a.uploadKey(link); written[key] == "" {
			written[key] = link
		}
	}
	var found []Attachment
	at := map[string]int{}
	for _, link := range htmlLinks(text.HTML) {
		key := a.uploadKey(link)
		if key == "" {
			continue
		}
		i, seen := at[key]
		if !seen {
			i, at[key] = len(found), len(found)
			found = append(found, Attachment{Original: link, URL: link})
		}
		if written[key] != "" {
			found[i].Original = written[key]
		}
		if link != found[i].Original {
			found[i].URL = link
		}
	}
	return found
}

// uploadKey is the same for all links to one upload, and empty for any other link.
func (a *App) uploadKey(link string) string {
	u, err := url.Parse(link)
	if err != nil || !a.isAttachment(u) {
		return ""
	}
	// A file's name is the uploader's, and may have an id of its own.
	if id := uploadID.FindString(u.Path); id != "" && !namedFile.MatchString(u.Path) {
		return id
	}
	return u.Host + u.Path
}

func htmlLinks(text string) []string {
	var links []string
	for tokens := html.NewTokenizer(strings.NewReader(text)); tokens.Next() != html.ErrorToken; {
		for _, attribute := range tokens.Token().Attr {
			if attribute.Key == "href" || attribute.Key == "src" {
				links = append(links, attribute.Val)
			}
		}
	}
	return links
}

var (
	// uploadPath matches today's links, the older ones below a repository, and Enterprise Server's.
	uploadPath = regexp.MustCompile(`^/(user-attachments/(assets|files)/|[^/]+/[^/]+/(assets|files)/\d+/|storage/).`)
	namedFile  = regexp.MustCompile(`/files/\d+/[^/]+$`)
)

func (a *App) isAttachment(u *url.URL) bool {
	switch {
	case u.User != nil || path.Clean(u.Path) != u.Path:
		return false
	case sameOrigin(u, a.web):
		return uploadPath.MatchString(u.Path)
	default:
		return u.Scheme == "https" && slices.Contains(a.site.imageHosts, u.Host)
	}
}

// isStorage reports whether an attachment's link may lead there. The sign-in page is not such a place.
func (a *App) isStorage(u *url.URL) bool {
	return a.isAttachment(u) || u.Scheme == "https" && slices.Contains(a.site.storageHosts, u.Host)
}
