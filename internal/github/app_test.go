package github

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/testplan/testplan/internal/testkit/fakegithub/contract"
)

func TestParseHost(t *testing.T) {
	dotCom := Host{"https://github.com", "https://api.github.com", "https://api.github.com/graphql"}
	server := Host{"https://git.example.com", "https://git.example.com/api/v3", "https://git.example.com/api/graphql"}
	for address, want := range map[string]Host{
		"":                                dotCom,
		"https://api.github.com/":         dotCom,
		"https://git.example.com/":        server,
		"https://git.example.com/api/v3/": server,
		"https://api.example.com":         {"https://api.example.com", "https://api.example.com/api/v3", "https://api.example.com/api/graphql"},
		"https://acme.ghe.com":            {"https://acme.ghe.com", "https://api.acme.ghe.com", "https://api.acme.ghe.com/graphql"},
	} {
		wantEqual(t, address, must(ParseHost(address))(t), want)
	}
	for _, address := range []string{"git.example.com", "ftp://git.example.com", "https://me:hunter2@git.example.com", "https://git.example.com?a"} {
		_, err := ParseHost(address)
		wantErr(t, err, ErrBadURL)
		wantEqual(t, "password shown", strings.Contains(fmt.Sprint(err), "hunter2"), false)
	}
}

func TestTokenIsSharedUntilRejected(t *testing.T) {
	f := newFixture(t)
	for minted := 1; minted <= 2; minted++ {
		var readers sync.WaitGroup
		for range 8 {
			readers.Go(func() { wantErr(t, errOf(f.repo.PullRequest(t.Context(), 1)), nil) })
		}
		readers.Wait()
		wantEqual(t, "tokens", len(f.gh.Tokens()), minted)
		f.gh.ExpireTokens()
	}
	must(f.repo.CreateComment(t.Context(), 1, "Hello"))(t)
	wantEqual(t, "comments after a write with an expired token", len(f.pull.Comments()), 1)
}

func TestGitTokenOutlastsAFetch(t *testing.T) {
	f := newFixture(t)
	first := must(f.repo.GitToken(t.Context(), ""))(t)
	wantEqual(t, "token", must(f.repo.GitToken(t.Context(), "an older one"))(t), first)
	second := must(f.repo.GitToken(t.Context(), first))(t)
	f.repo.caller.tokens.expires = time.Now().Add(gitTokenLife / 2)
	if third := must(f.repo.GitToken(t.Context(), ""))(t); first == second || second == third {
		t.Error("a token was handed out after it was rejected, or near its end")
	}
	basic := base64.StdEncoding.EncodeToString([]byte("x-access-token:" + first))
	wantEqual(t, "redacted", Redact("a "+first+" b "+basic+" c"), "a [token] b [token] c")
}

func TestTokenIsForOneRepository(t *testing.T) {
	f := newFixture(t)
	f.installation.CreateRepo("other", nil)
	wantEqual(t, "repositories", len(must(f.app.Repositories(t.Context(), f.installation.ID))(t)), 2)
	f.repo.name = "other"
	wantErr(t, errOf(f.repo.OpenPullRequests(t.Context())), ErrNotFound)
}

func TestLifeOfAnInstallation(t *testing.T) {
	f := newFixture(t)
	open := func() error { return errOf(f.app.OpenRepo(t.Context(), f.installation.ID, f.remote.ID)) }

	f.remote.Rename("shop")
	must(f.repo.CreateComment(t.Context(), 1, "By the old name"))(t)
	f.installation.CreateRepo("store", nil)
	wantEqual(t, "name", must(f.app.OpenRepo(t.Context(), f.installation.ID, f.remote.ID))(t).FullName, "acme/shop")

	f.installation.Suspend()
	wantErr(t, open(), ErrSuspended)
	wantEqual(t, "suspended", must(f.app.Installations(t.Context()))(t)[0].Suspended(), true)
	f.installation.Unsuspend()
	wantEqual(t, "suspended", must(f.app.Installation(t.Context(), f.installation.ID))(t).Suspended(), false)

	f.installation.Remove(f.remote)
	wantErr(t, open(), ErrNotFound)
	f.app.Forget(f.installation.ID)
	wantErr(t, open(), ErrNotFound)
	f.installation.Uninstall()
	wantErr(t, open(), ErrNotFound)
}

func TestWrongAppIDIsUnauthorized(t *testing.T) {
	f := newFixture(t)
	other := must(New(Options{URL: f.gh.URL, AppID: 99, PrivateKey: f.gh.App().PrivateKey}))(t)
	wantErr(t, errOf(other.Self(t.Context())), ErrUnauthorized)
	wantErr(t, errOf(other.OpenRepo(t.Context(), f.installation.ID, f.remote.ID)), ErrUnauthorized)
}

func TestFailedDeliveries(t *testing.T) {
	f := newFixture(t)
	attempts := must(f.gh.Flush(t.Context()))(t)
	f.gh.Send(f.gh.Attempts()[0].Delivery)
	must(f.gh.Flush(t.Context()))(t)
	wantEqual(t, "deliveries that had nowhere to go", len(must(f.app.FailedDeliveries(t.Context()))(t)), attempts)
}

func TestManifestCodeWorksOnce(t *testing.T) {
	gh := contract.Start(t)
	host := must(ParseHost(gh.URL))(t)
	manifest := must(json.Marshal(map[string]string{"name": "plans", "url": gh.URL, "redirect_url": gh.URL + "/done"}))(t)
	resp, err := http.PostForm(gh.URL+"/settings/apps", url.Values{"manifest": {string(manifest)}})
	if err != nil {
		t.Fatal(err)
	}
	resp.Body.Close()
	code := resp.Request.URL.Query().Get("code")
	created := must(host.ConvertManifest(t.Context(), code))(t)
	wantEqual(t, "key", created.PrivateKey, gh.App().PEM())
	wantEqual(t, "secret", created.WebhookSecret, gh.App().WebhookSecret)
	_, err = host.ConvertManifest(t.Context(), code)
	wantErr(t, err, ErrNotFound)
	wantEqual(t, "code shown", strings.Contains(err.Error(), code), false)
}
