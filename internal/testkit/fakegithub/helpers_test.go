package fakegithub_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v4"

	"github.com/testplan/testplan/internal/testkit/fakegithub"
)

type object = map[string]any

// client speaks to the stand-in in plain HTTP, so that it can send what testplan never would.
// For that reason its stand-in is not held to the contract.
type client struct {
	t            *testing.T
	gh           *fakegithub.Server
	installation *fakegithub.Installation
	repo         *fakegithub.Repo
	token        string
}

const repoPath = "/api/v3/repos/acme/store"

func newClient(t *testing.T) *client {
	t.Helper()
	gh, err := fakegithub.Start(fakegithub.Options{Dir: t.TempDir(), Fatal: func(err error) { t.Fatal(err) }})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(gh.Close)
	c := &client{t: t, gh: gh, installation: gh.Install("acme")}
	c.repo = c.installation.CreateRepo("store", fakegithub.Files{"README.md": "store\n"})
	c.token = c.mint(object{})
	return c
}

func (c *client) with(token string) *client {
	other := *c
	other.token = token
	return &other
}

func (c *client) signed(issuer string, life time.Duration) string {
	c.t.Helper()
	token, err := jwt.NewWithClaims(jwt.SigningMethodRS256, jwt.RegisteredClaims{
		Issuer: issuer, IssuedAt: jwt.NewNumericDate(time.Now().Add(-time.Minute)), ExpiresAt: jwt.NewNumericDate(time.Now().Add(life)),
	}).SignedString(c.gh.App().PrivateKey)
	if err != nil {
		c.t.Fatal(err)
	}
	return token
}

func (c *client) mint(wanted object) string {
	c.t.Helper()
	var minted struct{ Token string }
	path := fmt.Sprintf("/api/v3/app/installations/%d/access_tokens", c.installation.ID)
	c.with(c.signed("1", 5*time.Minute)).want(http.StatusCreated, "POST", path, wanted).decode(&minted)
	return minted.Token
}

type response struct {
	t      *testing.T
	status int
	header http.Header
	body   []byte
}

func (r response) decode(into any) {
	r.t.Helper()
	if err := json.Unmarshal(r.body, into); err != nil {
		r.t.Fatal(err)
	}
}

func (c *client) send(method, path string, body object) response {
	c.t.Helper()
	encoded, err := json.Marshal(body)
	if err != nil {
		c.t.Fatal(err)
	}
	req, err := http.NewRequestWithContext(c.t.Context(), method, c.gh.URL+path, bytes.NewReader(encoded))
	if err != nil {
		c.t.Fatal(err)
	}
	req.Header.Set("Authorization", "Bearer "+c.token)
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		c.t.Fatal(err)
	}
	defer resp.Body.Close()
	got, err := io.ReadAll(resp.Body)
	if err != nil {
		c.t.Fatal(err)
	}
	return response{t: c.t, status: resp.StatusCode, header: resp.Header, body: got}
}

func (c *client) want(status int, method, path string, body object) response {
	c.t.Helper()
	got := c.send(method, path, body)
	if got.status != status {
		c.t.Fatalf("%s %s: got %d %.200s, want %d", method, path, got.status, got.body, status)
	}
	return got
}

func edit(path, content string) fakegithub.Commit {
	return fakegithub.Commit{Files: fakegithub.Files{path: content}}
}

func (c *client) open() *fakegithub.Pull {
	return c.repo.Open(fakegithub.PullOptions{Files: fakegithub.Files{"log.go": "package log\n"}})
}
