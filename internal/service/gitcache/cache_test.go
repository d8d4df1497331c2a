package gitcache

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/testplan/testplan/internal/git"
	"github.com/testplan/testplan/internal/testkit/gittest"
)

const (
	mainRef   = "refs/heads/main"
	goodToken = "good-token"
)

// fixture is a cache, and a repository served over HTTP to those with goodToken.
type fixture struct {
	*testing.T
	*Cache
	origin *gittest.Repo
	remote Remote
	// instead, if set, answers in the server's place.
	instead atomic.Pointer[http.HandlerFunc]
}

func newFixture(t *testing.T) *fixture {
	t.Parallel()
	f := &fixture{T: t, origin: gittest.New(t)}
	f.origin.Commit("first", gittest.Files{"a.txt": "a"})
	program, err := exec.LookPath("git")
	f.check(err)
	backend := &cgi.Handler{
		Path: program, Args: []string{"http-backend"}, Stderr: io.Discard,
		Env: append(git.Environ(), "GIT_PROJECT_ROOT="+f.origin.Dir, "GIT_HTTP_EXPORT_ALL=1"),
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if instead := f.instead.Load(); instead != nil {
			(*instead)(w, r)
		} else if _, token, _ := r.BasicAuth(); token != goodToken {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
		} else {
			backend.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	f.remote = Remote{
		Key: Key{1, 1}, URL: server.URL + "/.git",
		Token: func(context.Context, string) (string, error) { return goodToken, nil },
	}
	f.open(Options{Dir: t.TempDir(), Timeout: time.Minute, RepositoryBytes: 1 << 20, TotalBytes: 1 << 30, Log: slog.New(slog.DiscardHandler)})
	return f
}

func (f *fixture) open(options Options) {
	cache, err := Open(options)
	f.check(err)
	f.Cleanup(func() { cache.Close() })
	f.Cache = cache
}

func (f *fixture) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) answer(with http.HandlerFunc) { f.instead.Store(&with) }

func (f *fixture) try(refs ...string) (*git.Repo, map[string]string, error) {
	repo, tips, release, err := f.Fetch(f.Context(), f.remote, refs, "")
	if err == nil {
		release()
	}
	return repo, tips, err
}

// sync fetches main, makes sure that all of it arrived, and returns the copy's folder.
func (f *fixture) sync() string {
	f.Helper()
	repo, tips, err := f.try(mainRef)
	f.check(err)
	if want := f.origin.Git("rev-parse", "main"); tips[mainRef] != want {
		f.Fatalf("main is at %q, want %s", tips[mainRef], want)
	}
	_, err = repo.Run(f.Context(), "archive", tips[mainRef])
	f.check(err)
	return repo.Dir()
}

func (f *fixture) copies() int {
	found, err := os.ReadDir(f.dir)
	f.check(err)
	return len(found)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func noise(bytes int) string {
	data := make([]byte, bytes)
	rand.Read(data)
	return string(data)
}

func TestTipsFollowTheRemote(t *testing.T) {
	f := newFixture(t)
	first := f.origin.Git("rev-parse", "HEAD")
	second := f.origin.Commit("second", nil)
	const odd = "refs/heads/--upload-pack=$(x);'\"é"
	refs := []string{mainRef, odd, "refs/heads/fix", "refs/heads/fix/more", "refs/heads/ma"}
	expect := func(want map[string]string) {
		t.Helper()
		_, tips, err := f.try(refs...)
		f.check(err)
		if diff := cmp.Diff(want, tips); diff != "" {
			t.Error(diff)
		}
	}
	f.origin.Git("update-ref", odd, first)
	f.origin.Git("branch", "fix")
	expect(map[string]string{mainRef: second, odd: first, "refs/heads/fix": second})

	f.origin.Git("update-ref", "-d", odd)
	f.origin.Git("branch", "--move", "fix", "fix/more")
	f.origin.Git("reset", "--hard", first)
	expect(map[string]string{mainRef: first, "refs/heads/fix/more": second})
}

func TestACommitThatNoRefShowsYetIsFetchedByID(t *testing.T) {
	f := newFixture(t)
	f.origin.Git("checkout", "-b", "elsewhere")
	commit := f.origin.Commit("second", gittest.Files{"b.txt": "b"})
	repo, _, release, err := f.Fetch(t.Context(), f.remote, []string{mainRef}, commit)
	f.check(err)
	defer release()
	_, err = repo.Run(t.Context(), "cat-file", "-e", commit+":b.txt")
	f.check(err)

	if _, _, _, err := f.Fetch(t.Context(), f.remote, nil, strings.Repeat("1", 40)); err == nil || !exists(repo.Dir()) || f.copies() != 1 {
		t.Errorf("a commit that does not exist gave %v and left %d copies", err, f.copies())
	}
}

func TestNamesNeverBecomeOptionsOrRefspecs(t *testing.T) {
	f := newFixture(t)
	for _, ref := range []string{"--upload-pack=x", "main", "refs/heads/a:HEAD", "refs/*", "refs/heads/a\nb"} {
		if _, _, err := f.try(ref); err == nil || !strings.Contains(err.Error(), "not the full name") {
			t.Errorf("%q gave %v", ref, err)
		}
	}
	if _, _, _, err := f.Fetch(t.Context(), f.remote, nil, "--all"); err == nil || f.copies() != 0 {
		t.Errorf("an option for a commit gave %v", err)
	}
}

func TestARejectedTokenIsReplacedOnce(t *testing.T) {
	f := newFixture(t)
	f.remote.Token = func(_ context.Context, rejected string) (string, error) {
		return map[string]string{"": "expired", "expired": goodToken}[rejected], nil
	}
	f.sync()
	f.remote.Token = func(context.Context, string) (string, error) { return "revoked", nil }
	if _, _, err := f.try(mainRef); !isRejected(err) {
		t.Errorf("got %v", err)
	}
}

func TestNoRedirectIsFollowed(t *testing.T) {
	f := newFixture(t)
	f.answer(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/elsewhere") {
			t.Error("git followed the redirect")
		}
		http.Redirect(w, r, "/elsewhere"+r.URL.RequestURI(), http.StatusFound)
	})
	if _, _, err := f.try(mainRef); err == nil {
		t.Error("the fetch succeeded")
	}
}

func TestDamageIsRepaired(t *testing.T) {
	write := func(path, text string) error {
		return errors.Join(os.RemoveAll(path), os.WriteFile(path, []byte(text), 0o600))
	}
	for name, damage := range map[string]func(dir string) error{
		"deleted":      os.RemoveAll,
		"all deleted":  func(dir string) error { return os.RemoveAll(filepath.Dir(dir)) },
		"now a file":   func(dir string) error { return write(dir, "") },
		"locked":       func(dir string) error { return write(filepath.Join(dir, localName(mainRef)+".lock"), "") },
		"bad ref":      func(dir string) error { return write(filepath.Join(dir, localName(mainRef)), "x") },
		"bad HEAD":     func(dir string) error { return write(filepath.Join(dir, "HEAD"), "x") },
		"bad config":   func(dir string) error { return write(filepath.Join(dir, "config"), "[") },
		"no objects":   func(dir string) error { return os.RemoveAll(packDir(dir)) },
		"pack cut off": func(dir string) error { return write(packFiles(dir, "", ".pack")[0], "PACK") },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.check(damage(f.sync()))
			f.origin.Commit("second", gittest.Files{"b.txt": "b"})
			if f.sync(); f.copies() != 1 {
				t.Errorf("%d copies are left", f.copies())
			}
		})
	}
}

func TestASuspectCopyIsVerified(t *testing.T) {
	f := newFixture(t)
	f.origin.Commit("large", gittest.Files{"noise": noise(50_000)})
	pack := packFiles(f.sync(), "", ".pack")[0]
	data, err := os.ReadFile(pack)
	f.check(err)
	data[len(data)/2]++
	f.check(errors.Join(os.Remove(pack), os.WriteFile(pack, data, 0o600)))

	f.Suspect(f.remote.Key)
	sound := f.sync()
	if f.Suspect(f.remote.Key); f.sync() != sound {
		t.Error("a sound copy was fetched anew")
	}
}

func TestAnOutageKeepsTheCopy(t *testing.T) {
	f := newFixture(t)
	dir := f.sync()
	for _, status := range []int{http.StatusBadGateway, http.StatusNotFound, http.StatusForbidden, http.StatusOK} {
		f.answer(func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "a proxy's page", status) })
		if _, _, err := f.try(mainRef); err == nil || strings.Contains(err.Error(), f.dir) {
			t.Errorf("status %d gave %v", status, err)
		}
	}
	if f.instead.Store(nil); f.sync() != dir || f.copies() != 1 {
		t.Error("the copy was replaced")
	}
}

func TestAFetchThatHangsIsEnded(t *testing.T) {
	f := newFixture(t)
	f.options.Timeout = 300 * time.Millisecond
	// The server does not close while this waits, so the test also shows that git's helper has gone.
	f.answer(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	if _, _, err := f.try(mainRef); !errors.Is(err, errTimeout) || f.copies() != 0 {
		t.Errorf("got %v and %d copies", err, f.copies())
	}
}

func TestARepositoryOverTheLimitIsRefused(t *testing.T) {
	if testing.Short() {
		t.Skip("fetches large repositories")
	}
	f := newFixture(t)
	f.sync()
	f.origin.Git("checkout", "-b", "huge")
	f.origin.Commit("huge", gittest.Files{"noise": noise(2 << 20)})
	if _, _, err := f.try("refs/heads/huge"); !errors.Is(err, ErrTooLarge) || f.Bytes() > 1<<20 {
		t.Errorf("got %v, and the cache holds %d bytes", err, f.Bytes())
	}
	f.sync() // One pull request does not shut out the others.

	f.remote.Bytes = 2 << 20
	if _, _, err := f.try(mainRef); !errors.Is(err, ErrTooLarge) {
		t.Errorf("with the size stated, got %v", err)
	}
}

func TestTheLeastRecentlyUsedCopyIsEvictedUnlessInUse(t *testing.T) {
	if testing.Short() {
		t.Skip("fills the cache")
	}
	f := newFixture(t)
	f.origin.Commit("large", gittest.Files{"noise": noise(100_000)})
	f.options.TotalBytes = 350_000
	held, _, release, err := f.Fetch(t.Context(), f.remote, []string{mainRef}, "")
	f.check(err)
	defer release()
	dirs := map[int64]string{}
	for _, installation := range []int64{2, 3, 2, 4} {
		f.remote.Installation = installation
		dirs[installation] = f.sync()
	}
	got := fmt.Sprint(exists(held.Dir()), exists(dirs[2]), exists(dirs[3]), exists(dirs[4]))
	if got != "true true false true" || f.Bytes() > f.options.TotalBytes {
		t.Errorf("the copies that exist are %s, in %d bytes", got, f.Bytes())
	}
}

func TestAForgottenCopyGoesWithItsLastUser(t *testing.T) {
	f := newFixture(t)
	repo, _, release, err := f.Fetch(t.Context(), f.remote, []string{mainRef}, "")
	f.check(err)
	if f.Forget(f.remote.Key); !exists(repo.Dir()) {
		t.Error("deleted while in use")
	}
	if release(); f.copies() != 0 || len(f.Keys()) != 0 {
		t.Error("not deleted")
	}
}

func TestCopiesOutliveTheProcessButAreNotShared(t *testing.T) {
	f := newFixture(t)
	first, dir := f.Cache, f.sync()
	if f.open(first.options); f.sync() == dir {
		t.Error("two caches use one copy")
	}
	unfinished := filepath.Join(packDir(dir), "tmp_pack_abc")
	f.check(errors.Join(os.WriteFile(unfinished, nil, 0o600), first.Close()))
	if f.open(first.options); exists(unfinished) || f.Bytes() == 0 || f.sync() != dir {
		t.Error("the copy was not taken over and tidied")
	}
}

func TestPacksDoNotPileUp(t *testing.T) {
	if testing.Short() {
		t.Skip("fetches dozens of times")
	}
	f := newFixture(t)
	dir := f.sync()
	for i := range maxPacks {
		f.origin.Git("commit", "--allow-empty", "--message", fmt.Sprint(i))
		_, _, err := f.try(mainRef)
		f.check(err)
	}
	if packs := len(packFiles(dir, "", ".pack")); f.sync() != dir || packs > 4 {
		t.Errorf("%d packs", packs)
	}
}
