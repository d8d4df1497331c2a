package fakegithub

import (
	"crypto/rand"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v4"
)

const (
	tokenLife  = time.Hour
	maxJWTLife = 10 * time.Minute
)

type token struct {
	installation *Installation
	expires      time.Time
	// Where nil, these are all that the installation has.
	repos       []int64
	permissions map[string]string
}

// ExpireTokens ends every installation token before the time that it was issued for.
func (s *Server) ExpireTokens() {
	defer s.lock()()
	for _, t := range s.tokens {
		t.expires = time.Time{}
	}
}

// Tokens returns every installation token that is on record, for tests that look for leaks.
func (s *Server) Tokens() []string {
	defer s.lock()()
	return slices.Sorted(maps.Keys(s.tokens))
}

func (t *token) covers(r *Repo) bool {
	return r != nil && r.installation == t.installation && (t.repos == nil || slices.Contains(t.repos, r.ID))
}

// allows reports whether the token has a permission, written as "checks:write".
func (t *token) allows(need string) bool {
	name, level, _ := strings.Cut(need, ":")
	tokenGrants := t.permissions == nil || grants(t.permissions, name, level)
	return tokenGrants && grants(t.installation.permissions, name, level)
}

func grants(permissions map[string]string, name, level string) bool {
	return permissions[name] == level || permissions[name] == "write"
}

// credential returns what a request authenticates with, in any of the three forms.
func credential(r *http.Request) string {
	if _, password, ok := r.BasicAuth(); ok {
		return password
	}
	_, value, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return value
}

func verifyJWT(raw string) error {
	var claims jwt.RegisteredClaims
	publicKey := func(*jwt.Token) (any, error) { return &appKey().PublicKey, nil }
	if _, err := jwt.ParseWithClaims(raw, &claims, publicKey, jwt.WithValidMethods([]string{"RS256"})); err != nil {
		return err
	}
	switch {
	case claims.Issuer != strconv.Itoa(appID):
		return fmt.Errorf("no App has the id %q", claims.Issuer)
	case claims.IssuedAt == nil || claims.ExpiresAt == nil:
		return jwt.ErrTokenInvalidClaims
	case time.Until(claims.ExpiresAt.Time) > maxJWTLife:
		return fmt.Errorf("'exp' is more than %s ahead", maxJWTLife)
	}
	return nil
}

// authorize fills in a request's token and repository, or refuses it.
func (s *Server) authorize(r *request, need string) (refusal Reply, refused bool) {
	switch need {
	case needNothing:
		return Reply{}, false
	case needJWT:
		if err := verifyJWT(credential(r.Request)); err != nil {
			return failure(http.StatusUnauthorized, "A JSON web token could not be decoded: "+err.Error()), true
		}
		return Reply{}, false
	}
	t := s.tokens[credential(r.Request)]
	if t == nil || time.Now().After(t.expires) {
		return failure(http.StatusUnauthorized, "Bad credentials"), true
	}
	r.token = t
	if t.installation.suspended() {
		return suspended(), true
	}
	if r.PathValue("repo") != "" {
		r.repo = s.repoNamed(r.repoName())
		if !t.covers(r.repo) {
			return notFound(), true
		}
	}
	if !t.allows(need) {
		return notPermitted(), true
	}
	if r.repo != nil && r.repo.archived && strings.HasSuffix(need, ":write") {
		return failure(http.StatusForbidden, "Repository was archived so is read-only."), true
	}
	return Reply{}, false
}

const notPermittedMessage = "Resource not accessible by integration"

func notPermitted() Reply { return failure(http.StatusForbidden, notPermittedMessage) }

func suspended() Reply { return failure(http.StatusForbidden, "This installation has been suspended") }

func (s *Server) createToken(r *request) Reply {
	var wanted struct {
		RepositoryIDs []int64           `json:"repository_ids"`
		Permissions   map[string]string `json:"permissions"`
	}
	i := s.installationWithID(r.number("installation_id"))
	switch {
	case i == nil:
		return notFound()
	case i.suspended():
		return suspended()
	case len(r.body) > 0 && !r.decode(&wanted):
		return badJSON()
	}
	for _, id := range wanted.RepositoryIDs {
		if !slices.ContainsFunc(i.repos, func(r *Repo) bool { return r.ID == id }) {
			return invalid("There is at least one repository that does not exist " +
				"or is not accessible to the parent installation.")
		}
	}
	for name, level := range wanted.Permissions {
		if !grants(i.permissions, name, level) {
			return invalid("The permissions requested are not granted to this installation.")
		}
	}
	t := &token{installation: i, expires: time.Now().Add(tokenLife), repos: wanted.RepositoryIDs}
	granted := i.permissions
	if wanted.Permissions != nil {
		t.permissions = withMetadata(wanted.Permissions)
		granted = t.permissions
	}
	// Long, and with dots and dashes, as GitHub's newer tokens are.
	value := fmt.Sprintf("ghs_%d_%s.%s-%s", appID, rand.Text(), strings.Repeat(rand.Text(), 17), rand.Text())
	s.tokens[value] = t
	return reply(http.StatusCreated, object{"token": value, "expires_at": stamp(t.expires), "permissions": granted})
}

func (s *Server) installationWithID(id int64) *Installation {
	for _, i := range s.installations {
		if i.ID == id {
			return i
		}
	}
	return nil
}
