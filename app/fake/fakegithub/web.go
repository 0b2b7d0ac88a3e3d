package fakegithub

import (
	"net/http"
	"regexp"
)

// webRoute is something served outside the API and git. Its handler runs with the state locked.
type webRoute struct {
	method string
	path   *regexp.Regexp
	handle func(*Server, visit) *response
}

// visit is a request to a webRoute.
type visit struct {
	*http.Request
	body  []byte
	parts []string // what the path's groups matched
}

func onWeb(method, path string, handle func(*Server, visit) *response) webRoute {
	return webRoute{method, regexp.MustCompile("^" + path + "$"), handle}
}

const lfsPath = `/([^/]+/[^/]+?)(?:\.git)?/info/lfs`

var webRoutes = []webRoute{
	onWeb("GET", `/user-attachments/.+`, (*Server).serveAttachment),
	onWeb("GET", storagePath+`.+`, (*Server).serveSigned),
	onWeb("PUT", storagePath+`.+`, (*Server).serveSigned),
	onWeb("POST", lfsPath+`/objects/batch`, (*Server).serveBatch),
}

// matchWeb returns nil if no webRoute fits.
func (s *Server) matchWeb(r *http.Request, body []byte) func() *response {
	for _, route := range webRoutes {
		if parts := route.path.FindStringSubmatch(r.URL.Path); parts != nil && route.method == r.Method {
			return func() *response {
				defer s.change()()
				return route.handle(s, visit{r, body, parts[1:]})
			}
		}
	}
	return nil
}

func redirect(status int, to string) *response {
	r := answer(status, nil)
	r.header.Set("Location", to)
	return r
}
