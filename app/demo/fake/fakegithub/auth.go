package fakegithub

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v4"
)

// permissions maps a name such as "contents" to "read" or "write".
type permissions map[string]string

func (p permissions) has(name, level string) bool {
	return p[name] == "write" || (p[name] == "read" && level == "read")
}

// allow reports whether one of the alternatives in "issues=write; pull_requests=write" is granted.
func (p permissions) allow(needs string) bool {
	return slices.ContainsFunc(strings.Split(needs, "; "), func(need string) bool {
		name, level, _ := strings.Cut(need, "=")
		return p.has(name, level)
	})
}

type installation struct {
	id          int64
	account     string
	permissions permissions
	usage       usage
	suspendedBy string
	suspendedAt time.Time
}

type token struct {
	in          *installation // nil for a person's
	user        string        // the person
	expires     time.Time
	permissions permissions
	repos       []*Repo // nil for all of the installation's
}

// can reports whether the token has one of the needed permissions on the repository.
// A permission taken from the installation is gone from its tokens too.
func (t *token) can(r *Repo, needs string) bool {
	return t.covers(r) && (t.user != "" || t.permissions.allow(needs)) && r.in.permissions.allow(needs)
}

func (t *token) covers(r *Repo) bool {
	if t == nil || r.in == nil || r.in.suspendedBy != "" {
		return false
	}
	if t.user != "" {
		return !r.private || r.role(t.user) != None
	}
	return r.in == t.in && (t.repos == nil || slices.Contains(t.repos, r))
}

// ExpireTokens ends every installation token made so far.
func (s *Server) ExpireTokens() {
	defer s.change()()
	maps.DeleteFunc(s.tokens, func(_ string, t *token) bool { return t.user == "" })
}

func (s *Server) liveToken(secret string) *token {
	if t := s.tokens[secret]; t != nil && s.Now().Before(t.expires) {
		return t
	}
	return nil
}

func (c *call) namedInstallation() *installation {
	return firstWhere(c.s.installations, func(in *installation) bool { return in.id == c.number("installation_id") })
}

func (c *call) authenticate(r *route) *response {
	scheme, secret, _ := strings.Cut(c.Header.Get("Authorization"), " ")
	bearer := strings.EqualFold(scheme, "bearer")
	switch {
	case r.needs == byApp && !bearer:
		return refuse(http.StatusUnauthorized, "A JSON web token could not be decoded")
	case r.needs == byApp:
		return c.s.checkJWT(secret)
	case scheme == "" && r.needs == byAnyone:
		return nil
	case scheme == "":
		return refuse(http.StatusUnauthorized, "Requires authentication")
	}
	if c.token = c.s.liveToken(secret); c.token == nil || (!bearer && scheme != "token") {
		return refuse(http.StatusUnauthorized, "Bad credentials")
	}
	if c.token.user != "" {
		return admitPerson(r)
	}
	if c.token.in.suspendedBy != "" {
		return refuse(http.StatusForbidden, suspended)
	}
	return nil
}

func (s *Server) checkJWT(signed string) *response {
	var claims jwt.RegisteredClaims
	parser := jwt.NewParser(jwt.WithValidMethods([]string{"RS256"}), jwt.WithoutClaimsValidation())
	_, err := parser.ParseWithClaims(signed, &claims, func(*jwt.Token) (any, error) { return s.key, nil })
	now := time.Now()
	switch {
	case err != nil:
		return refuse(http.StatusUnauthorized, "A JSON web token could not be decoded")
	case claims.Issuer != strconv.FormatInt(s.AppID, 10):
		return refuse(http.StatusNotFound, "Integration not found")
	case !claims.VerifyIssuedAt(now, true):
		return refuse(http.StatusUnauthorized, "'Issued at' claim ('iat') must be an Integer representing the time that the assertion was issued")
	case !claims.VerifyExpiresAt(now, true):
		return refuse(http.StatusUnauthorized, "'Expiration time' claim ('exp') must be a numeric value representing the future time at which the assertion expires")
	case claims.ExpiresAt.After(now.Add(10 * time.Minute)):
		return refuse(http.StatusUnauthorized, "'Expiration time' claim ('exp') is too far in the future")
	}
	return nil
}

const notAccessible = "Resource not accessible by integration"

func (c *call) authorize(r *route) *response {
	if c.Params["repo"] == "" {
		return nil
	}
	if c.repo = c.s.findRepo(c.Params["owner"] + "/" + c.Params["repo"]); c.repo == nil {
		return notFound()
	}
	if !strings.EqualFold(c.repo.Name, c.Params["owner"]+"/"+c.Params["repo"]) && (r.needs == byApp || !c.repo.private || c.token.covers(c.repo)) {
		return c.moved(fmt.Sprint("/repositories/", c.repo.ID), 3)
	}
	if r.needs == byApp {
		return nil
	}
	c.header.Set("X-Accepted-GitHub-Permissions", r.needs)
	reading := c.Method == http.MethodGet
	switch {
	case c.repo.private && !c.token.covers(c.repo):
		return notFound()
	case reading && !c.repo.private && !strings.Contains(r.path, "/collaborators/") && !strings.HasSuffix(r.path, "/logs"):
		return nil
	case !c.token.can(c.repo, r.needs):
		return refuse(http.StatusForbidden, notAccessible)
	case !reading && c.repo.archived:
		return refuse(http.StatusForbidden, "Repository was archived so is read-only.")
	}
	return nil
}

func createToken(c *call) *response {
	in := c.namedInstallation()
	if in == nil {
		return notFound()
	}
	if in.suspendedBy != "" {
		return refuse(http.StatusForbidden, suspended)
	}
	var want struct {
		Names       []string    `json:"repositories"`
		IDs         []int64     `json:"repository_ids"`
		Permissions permissions `json:"permissions"`
	}
	if bad := c.decode(&want); bad != nil {
		return bad
	}
	t := &token{in: in, expires: c.s.Now().Add(time.Hour).Truncate(time.Second), permissions: maps.Clone(in.permissions)}
	if len(want.Permissions) > 0 {
		t.permissions = permissions{"metadata": "read"}
	}
	for name, level := range want.Permissions {
		if !in.permissions.has(name, level) {
			return refuse(http.StatusUnprocessableEntity, "The permissions requested are not granted to this installation.")
		}
		t.permissions[name] = level
	}
	for _, name := range want.Names {
		t.repos = append(t.repos, c.s.findRepo(in.account+"/"+name))
	}
	for _, id := range want.IDs {
		t.repos = append(t.repos, firstWhere(c.s.repos, func(r *Repo) bool { return r.ID == id }))
	}
	if slices.ContainsFunc(t.repos, func(r *Repo) bool { return r == nil || r.in != in }) {
		return refuse(http.StatusUnprocessableEntity, "There is at least one repository that does not exist or is not accessible to the parent installation.")
	}
	secret := c.s.newSecret(t)
	c.s.tokens[secret] = t
	return answer(http.StatusCreated, object{"token": secret, "expires_at": t.expires.UTC(), "permissions": t.permissions})
}

// newSecret has the form ghs_APPID_JWT: long, and with dots, dashes and underscores.
func (s *Server) newSecret(t *token) string {
	part := base64.RawURLEncoding.EncodeToString
	header := json.RawMessage(`{"alg":"ES256","typ":"JWT"}`)
	claims := jwt.RegisteredClaims{Issuer: "github", Subject: strconv.FormatInt(t.in.id, 10), ID: rand.Text(), ExpiresAt: jwt.NewNumericDate(t.expires)}
	return fmt.Sprintf("ghs_%d_%s.%s.%s-%s_%s", s.AppID, part(header), part(encode(claims)), rand.Text(), rand.Text(), rand.Text())
}
