package fakegithub_test

import (
	"net/http"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/testplan/testplan/internal/git"
	"github.com/testplan/testplan/internal/testkit/fakegithub"
)

func TestAppJWTsAreVerified(t *testing.T) {
	c := newClient(t)
	sound := c.signed("1", time.Minute)
	c.with(sound).want(http.StatusOK, "GET", "/api/v3/app", nil)
	for name, token := range map[string]string{
		"another App's":         c.signed("2", time.Minute),
		"expired":               c.signed("1", -time.Second),
		"good for too long":     c.signed("1", 11*time.Minute),
		"badly signed":          sound[:len(sound)-8] + "AAAAAAAA",
		"an installation token": c.token,
	} {
		if got := c.with(token).send("GET", "/api/v3/app", nil); got.status != http.StatusUnauthorized {
			t.Errorf("%s: got %d, want 401", name, got.status)
		}
	}
	c.with(sound).want(http.StatusUnauthorized, "GET", repoPath+"/pulls", nil)
}

func TestTokensAreScopedAndExpire(t *testing.T) {
	c := newClient(t)
	c.installation.CreateRepo("other", nil)
	c.gh.Install("rival").CreateRepo("secret", nil)
	c.want(http.StatusOK, "GET", "/api/v3/repos/acme/other/pulls", nil)
	c.want(http.StatusNotFound, "GET", "/api/v3/repos/rival/secret/pulls", nil)

	narrow := c.with(c.mint(object{"repository_ids": []int64{c.repo.ID}, "permissions": object{"pull_requests": "read"}}))
	c.open()
	narrow.want(http.StatusOK, "GET", repoPath+"/pulls/1", nil)
	narrow.want(http.StatusNotFound, "GET", "/api/v3/repos/acme/other/pulls", nil)
	narrow.want(http.StatusForbidden, "POST", repoPath+"/issues/1/comments", object{"body": "Hello"})

	c.installation.Grant("pull_requests", "")
	c.want(http.StatusForbidden, "GET", repoPath+"/pulls/1", nil)
	c.gh.ExpireTokens()
	c.want(http.StatusUnauthorized, "GET", repoPath+"/pulls/1", nil)
}

func TestGitOverHTTP(t *testing.T) {
	c := newClient(t)
	pr, dir := c.open(), t.TempDir()
	run := func(args ...string) (string, error) {
		cmd := exec.CommandContext(t.Context(), "git", append([]string{"-c", "user.name=A", "-c", "user.email=a@example.com"}, args...)...)
		cmd.Dir, cmd.Env = dir, git.Environ()
		out, err := cmd.CombinedOutput()
		return strings.TrimSpace(string(out)), err
	}
	must := func(args ...string) string {
		t.Helper()
		out, err := run(args...)
		if err != nil {
			t.Fatalf("git %s: %v\n%s", args[0], err, out)
		}
		return out
	}
	asApp := strings.Replace(c.gh.URL, "://", "://x-access-token:"+c.token+"@", 1) + "/acme/store.git"
	must("init", "--quiet")
	must("fetch", asApp, "refs/pull/1/head")
	must("checkout", "FETCH_HEAD")
	must("commit", "--allow-empty", "--message", "Nothing")
	must("push", c.repo.RemoteFor(fakegithub.Author), "HEAD:refs/heads/"+pr.Branch)
	if pushed := must("rev-parse", "HEAD"); pr.Head() != pushed {
		t.Errorf("the pull request is at %s after a push of %s", pr.Head(), pushed)
	}

	if _, err := run("push", c.repo.RemoteFor("stranger"), "HEAD:refs/heads/main"); err == nil {
		t.Error("a stranger pushed")
	}
	c.gh.ExpireTokens()
	if _, err := run("fetch", asApp, "main"); err == nil {
		t.Error("an expired token fetched")
	}
}
