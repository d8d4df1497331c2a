package github

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/testplan/testplan/internal/testkit/fakegithub"
)

func TestListsArePagedAndConditional(t *testing.T) {
	f := newFixture(t)
	f.gh.OnDelivery(fakegithub.Every(fakegithub.Drop))
	asked := 0
	expect := func(comments int, statuses string) {
		t.Helper()
		for i := len(f.pull.Comments()); i < comments; i++ {
			f.pull.Comment("reader", fmt.Sprint(i+1))
		}
		got := must(f.repo.Comments(t.Context(), 1))(t)
		wantEqual(t, "comments", len(got), comments)
		wantEqual(t, "last comment", got[len(got)-1].Body, fmt.Sprint(comments))
		var seen []int
		for _, call := range f.gh.Calls(fakegithub.OpListComments)[asked:] {
			seen, asked = append(seen, call.Status), asked+1
		}
		wantEqual(t, "statuses", fmt.Sprint(seen), statuses)
	}
	expect(100, "[200]")
	expect(100, "[304 200]")
	expect(100, "[304 304]")
	expect(101, "[304 200]") // The first page is as it was, yet no longer the last.
	expect(101, "[304 304]")
	expect(102, "[304 200]")
}

func TestReplyCacheIsBounded(t *testing.T) {
	cache, reply := newReplyCache(2*(entryOverhead+10)), cachedReply{etag: "tag"}
	key := func(installation int64) replyKey { return replyKey{scope: scope{installation: installation}, url: "u"} }
	cache.put(key(1), reply)
	cache.put(key(2), reply)
	cache.get(key(1))
	cache.put(key(3), reply)
	cache.forget(3)
	wantEqual(t, "kept", fmt.Sprintf("%q %q %q", cache.get(key(1)).etag, cache.get(key(2)).etag, cache.get(key(3)).etag), `"tag" "" ""`)
}

// The stand-in's repositories all have a multi-select custom property.
func TestPullRequests(t *testing.T) {
	f := newFixture(t)
	fork := f.remote.Open(fakegithub.PullOptions{Fork: true, Author: "renovate[bot]", Commits: []fakegithub.Commit{
		{Delete: []string{"README.md"}, Files: fakegithub.Files{"docs/README.md": "store\n"}, Message: "Move"},
	}})
	f.pull.Label("triager", "Testplan:Skip")
	f.pull.Review(fakegithub.Maintainer, fakegithub.Approved)

	open := must(f.repo.OpenPullRequests(t.Context()))(t)
	wantEqual(t, "forks", fmt.Sprint(open[0].FromFork(), open[1].FromFork(), open[1].User.IsBot()), "false true true")
	wantEqual(t, "labelled", open[0].HasLabel("testplan:skip"), true)
	wantEqual(t, "labeller", must(f.repo.LabeledBy(t.Context(), 1, "testplan:skip"))(t).By.Login, "triager")
	wantEqual(t, "review", must(f.repo.Reviews(t.Context(), 1))(t)[0].State, ReviewApproved)
	wantEqual(t, "file", must(f.repo.Files(t.Context(), 2))(t)[0], ChangedFile{Path: "docs/README.md", OldPath: "README.md"})

	fork.DeleteFork()
	closed := must(f.repo.PullRequest(t.Context(), 2))(t)
	wantEqual(t, "open, from a fork", fmt.Sprint(closed.IsOpen(), closed.FromFork()), "false true")
}

func TestCanWrite(t *testing.T) {
	f := newFixture(t)
	for role, want := range map[fakegithub.Role]bool{
		fakegithub.RoleRead: false, fakegithub.RoleTriage: false,
		fakegithub.RoleWrite: true, fakegithub.RoleMaintain: true, fakegithub.RoleAdmin: true,
	} {
		f.remote.SetRole("someone", role)
		wantEqual(t, string(role), must(f.repo.CanWrite(t.Context(), "someone"))(t), want)
	}
	f.gh.Intercept(fakegithub.OpGetPermission, 1, fakegithub.Fail(http.StatusBadGateway))
	if _, err := f.repo.CanWrite(t.Context(), "someone"); err == nil {
		t.Error("an outage was taken for an answer")
	}
}

func TestOddNamesStayNames(t *testing.T) {
	f := newFixture(t)
	const branch, path = "fix/#1%2F&é", "docs/a b?#%.md"
	tip := f.remote.Push(branch, fakegithub.Commit{Files: fakegithub.Files{path: "text", "large": strings.Repeat("x", 1<<20+1)}})
	f.remote.SetBranch("fixture", "main")
	wantEqual(t, "tip", must(f.repo.BranchTip(t.Context(), branch))(t), tip)
	wantEqual(t, "branches", fmt.Sprint(must(f.repo.Branches(t.Context(), "fix/"))(t)), fmt.Sprint([]Ref{{branch, tip}}))
	wantEqual(t, "file", string(must(f.repo.File(t.Context(), branch, path))(t).Content), "text")
	for path, want := range map[string]error{"docs": ErrNotFile, "large": ErrNotFile, "absent": ErrNotFound} {
		wantErr(t, errOf(f.repo.File(t.Context(), branch, path)), want)
	}
}

func TestRateLimitsSilenceTheInstallation(t *testing.T) {
	for name, tc := range map[string]struct {
		limit fakegithub.Interceptor
		want  time.Duration
	}{
		"primary":                {fakegithub.PrimaryLimit(20 * time.Minute), 20 * time.Minute},
		"secondary as 403":       {fakegithub.SecondaryLimit(http.StatusForbidden, 5*time.Minute), 5 * time.Minute},
		"secondary as 429":       {fakegithub.SecondaryLimit(http.StatusTooManyRequests, 5*time.Minute), 5 * time.Minute},
		"secondary with no time": {fakegithub.SecondaryLimit(http.StatusForbidden, 0), time.Minute},
	} {
		for _, op := range []fakegithub.Op{fakegithub.OpGetPull, fakegithub.OpCommit, fakegithub.OpCreateToken} {
			t.Run(name+" on "+string(op), func(t *testing.T) {
				f := newFixture(t)
				f.gh.ExpireTokens()
				f.gh.Intercept(op, 1, tc.limit)
				_, err := f.repo.Commit(t.Context(), f.change())
				if op == fakegithub.OpGetPull {
					_, err = f.repo.PullRequest(t.Context(), 1)
				}
				var limited *RateLimitError
				if !errors.As(err, &limited) || limited.Wait != tc.want {
					t.Fatalf("got %v (%v), want a wait of %s", err, limited, tc.want)
				}
				calls := len(f.gh.Calls())
				wantEqual(t, "still limited", errors.As(errOf(f.repo.Comments(t.Context(), 1)), &limited), true)
				wantEqual(t, "calls", len(f.gh.Calls()), calls)

				other := f.gh.Install("rival")
				must(f.app.OpenRepo(t.Context(), other.ID, other.CreateRepo("queue", nil).ID))(t)
			})
		}
	}
}

func TestLastRequestOfOneInstallationHoldsBackNoOther(t *testing.T) {
	f := newFixture(t)
	f.gh.Intercept(fakegithub.OpGetPull, 1, func(_ fakegithub.Call, serve func() fakegithub.Reply) fakegithub.Reply {
		reply := serve()
		reply.Header.Set("X-RateLimit-Remaining", "0")
		return reply
	})
	must(f.repo.PullRequest(t.Context(), 1))(t)
	other := f.gh.Install("rival")
	must(f.app.OpenRepo(t.Context(), other.ID, other.CreateRepo("queue", nil).ID))(t)
}

func TestBrokenReplyIsNoEmptyList(t *testing.T) {
	f := newFixture(t)
	for _, body := range []string{"", "<html>", `[{"number": 1}`} {
		f.gh.Intercept(fakegithub.OpListPulls, 1, func(_ fakegithub.Call, serve func() fakegithub.Reply) fakegithub.Reply {
			return fakegithub.Reply{Status: http.StatusOK, Header: serve().Header, Body: []byte(body)}
		})
		const want = "GitHub: GET /repos/{owner}/{repo}/pulls: the reply is not JSON"
		wantEqual(t, "error", fmt.Sprint(errOf(f.repo.OpenPullRequests(t.Context()))), want)
	}
	wantEqual(t, "pull requests afterwards", len(must(f.repo.OpenPullRequests(t.Context()))(t)), 1)
}

func TestTextAboutCustomPropertiesIsUntouched(t *testing.T) {
	f := newFixture(t)
	const title = `Read {"custom_properties": []} and "custom_properties`
	pull := f.remote.Open(fakegithub.PullOptions{Title: title, Files: fakegithub.Files{"a.go": "package a\n"}})
	wantEqual(t, "title", must(f.repo.PullRequest(t.Context(), pull.Number))(t).Title, title)
}

func TestUnstatedWaitsDouble(t *testing.T) {
	var l limiter
	now := time.Now()
	strike := func() time.Duration {
		limited := &RateLimitError{}
		l.record(now, limited)
		now = now.Add(limited.Wait)
		return limited.Wait
	}
	wantEqual(t, "waits", fmt.Sprint(strike(), strike(), strike()), "1m0s 2m0s 4m0s")
	wantErr(t, l.admit(now), nil)
	l.record(now, nil)
	wantEqual(t, "wait after a success", strike(), time.Minute)
}

func TestCredentialsStayOnTheHost(t *testing.T) {
	f := newFixture(t)
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("another host was asked") }))
	defer elsewhere.Close()
	for _, reply := range []fakegithub.Reply{
		{Status: http.StatusFound, Header: http.Header{"Location": {elsewhere.URL}}},
		{Status: http.StatusOK, Header: http.Header{"Link": {"<" + elsewhere.URL + `>; rel="next"`}}, Body: []byte("[]")},
	} {
		f.gh.Intercept(fakegithub.OpListPulls, 1, func(fakegithub.Call, func() fakegithub.Reply) fakegithub.Reply { return reply })
		if _, err := f.repo.OpenPullRequests(t.Context()); err == nil || !strings.Contains(err.Error(), "refusing") {
			t.Errorf("got %v, want a refusal", err)
		}
	}
}

func TestObserve(t *testing.T) {
	f := newFixture(t)
	var seen []string
	app := must(New(Options{URL: f.gh.URL, AppID: f.app.id, PrivateKey: f.gh.App().PrivateKey, Observe: func(c Call) {
		seen = append(seen, fmt.Sprint(c.Operation, " ", c.Status, c.Remaining))
	}}))(t)
	repo := app.repo(f.installation.ID, f.repo.Repository)
	must(repo.PullRequest(t.Context(), 1))(t)
	must(repo.PullRequest(t.Context(), 1))(t)
	const pull = "GET /repos/{owner}/{repo}/pulls/{pull_number}"
	wantEqual(t, "calls", strings.Join(seen, "\n"), tokenOperation+" 201 -1\n"+pull+" 200 4998\n"+pull+" 304 4998")
}
