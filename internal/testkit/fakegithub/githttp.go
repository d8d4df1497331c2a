package fakegithub

import (
	"bytes"
	"io"
	"maps"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"net/url"
	"os/exec"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/git"
)

// personPassword is every person's password for git.
const personPassword = "stand-in"

// RemoteFor returns an address at which a person can fetch, and push if they have write access,
// with real git.
func (r *Repo) RemoteFor(login string) string {
	defer r.s.lock()()
	return r.remoteFor(login)
}

func (r *Repo) remoteFor(login string) string {
	return strings.Replace(r.htmlURL(), "://", "://"+url.UserPassword(login, personPassword).String()+"@", 1) + ".git"
}

func (s *Server) serveGit(r *request) Reply {
	pushing := strings.HasSuffix(r.URL.Path, "/git-receive-pack")
	if refusal, refused := s.authorizeGit(r, pushing || r.query("service") == "git-receive-pack"); refused {
		refusal.Header.Set("WWW-Authenticate", `Basic realm="GitHub"`)
		return refusal
	}
	if !pushing {
		return runBackend(r)
	}
	defer s.lock()()
	answer := runBackend(r)
	pusher, _, _ := r.BasicAuth()
	if err := r.repo.adoptBranches(pusher); err != nil {
		return broken(err)
	}
	return answer
}

func (s *Server) authorizeGit(r *request, pushing bool) (refusal Reply, refused bool) {
	defer s.lock()()
	login, password, _ := r.BasicAuth()
	if password != personPassword {
		refusal, refused = s.authorize(r, "contents:read")
		if refused || !pushing {
			return refusal, refused
		}
		return failure(http.StatusForbidden, "The stand-in takes an App's commits only through the API."), true
	}
	r.repo = s.repoNamed(r.repoName())
	if r.repo == nil {
		return notFound(), true
	}
	if pushing && !r.repo.role(login).writes() {
		return failure(http.StatusForbidden, "Permission denied to "+login), true
	}
	return Reply{}, false
}

func runBackend(r *request) Reply {
	program, err := exec.LookPath("git")
	if err != nil {
		return broken(err)
	}
	backend := &cgi.Handler{
		Path:   program,
		Args:   []string{"http-backend"},
		Dir:    r.repo.git.dir,
		Env:    append(git.Environ(), "GIT_PROJECT_ROOT="+r.repo.git.dir, "GIT_HTTP_EXPORT_ALL=1"),
		Stderr: io.Discard,
	}
	// CGI takes no chunked body, and the backend wants the path within the repository.
	inner := r.Clone(r.Context())
	inner.Body = io.NopCloser(bytes.NewReader(r.body))
	inner.ContentLength, inner.TransferEncoding = int64(len(r.body)), nil
	inner.URL.Path = strings.TrimPrefix(r.URL.Path, "/"+r.PathValue("owner")+"/"+r.PathValue("repo"))
	recorder := httptest.NewRecorder()
	backend.ServeHTTP(recorder, inner)
	return Reply{Status: recorder.Code, Header: recorder.Header(), Body: recorder.Body.Bytes()}
}

// adoptBranches takes over what a push with real git did to the branches on disk.
func (r *Repo) adoptBranches(pusher string) error {
	out, err := r.git.run(nil, "for-each-ref", "--format=%(objectname) %(refname:lstrip=2)", "refs/heads")
	if err != nil {
		return err
	}
	tips := map[string]string{}
	for branch := range r.branches {
		tips[branch] = ""
	}
	for line := range strings.Lines(out) {
		sha, branch, _ := strings.Cut(strings.TrimSpace(line), " ")
		tips[branch] = sha
	}
	for _, branch := range slices.Sorted(maps.Keys(tips)) {
		if err := r.move(branch, tips[branch], pusher); err != nil {
			return err
		}
	}
	return nil
}
