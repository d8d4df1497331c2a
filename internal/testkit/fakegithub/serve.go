package fakegithub

import (
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
)

// Call is one request of the API or of git.
type Call struct {
	Op     Op
	Method string
	// Path includes the query.
	Path string
	// Installation is the one whose token the request has, if any.
	Installation int64
	// Body is set for interceptors, and left out of the log.
	Body []byte
	// Status is set in the log. It is zero where the connection was cut.
	Status int
}

// Exchange is an API request with the reply that it got, before any fault replaced that.
type Exchange struct {
	Op Op
	// Request's body has been read into Body.
	Request *http.Request
	Body    []byte
	Reply   Reply
}

func (s *Server) handler() http.Handler {
	mux := http.NewServeMux()
	for _, rt := range s.routes() {
		mux.Handle(rt.method+" "+rt.pattern, s.endpoint(rt.op, func(r *request) Reply { return s.serveAPI(rt, r) }))
	}
	unknown := route{op: "unknown", serve: func(*request) Reply { return notFound() }}
	mux.Handle("/", s.endpoint(unknown.op, func(r *request) Reply { return s.serveAPI(unknown, r) }))
	for _, pattern := range []string{
		"GET /{owner}/{repo}/info/refs",
		"POST /{owner}/{repo}/git-upload-pack",
		"POST /{owner}/{repo}/git-receive-pack",
	} {
		mux.Handle(pattern, s.endpoint(OpGit, s.serveGit))
	}
	s.handlePages(mux)
	return mux
}

// endpoint puts the faults and the log around serve.
func (s *Server) endpoint(op Op, serve func(*request) Reply) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			panic(http.ErrAbortHandler)
		}
		call := Call{Op: op, Method: r.Method, Path: r.URL.RequestURI(), Body: body}
		leave, ok := s.enter(r, &call)
		if !ok {
			panic(http.ErrAbortHandler)
		}
		defer leave()
		answer := s.faults.apply(call, func() Reply { return serve(&request{Request: r, body: body}) })
		s.log(call, answer.Status)
		if answer.Status == 0 {
			panic(http.ErrAbortHandler)
		}
		maps.Copy(w.Header(), answer.Header)
		w.WriteHeader(answer.Status)
		_, _ = w.Write(answer.Body)
	}
}

// enter counts a request as in flight, unless the server is closed.
func (s *Server) enter(r *http.Request, call *Call) (leave func(), ok bool) {
	defer s.lock()()
	if s.closed {
		return nil, false
	}
	s.active.Add(1)
	t := s.tokens[credential(r)]
	if t == nil {
		return s.active.Done, true
	}
	call.Installation = t.installation.ID
	t.installation.usage.inFlight.Add(1)
	return func() {
		t.installation.usage.inFlight.Add(-1)
		s.active.Done()
	}, true
}

func (s *Server) log(call Call, status int) {
	defer s.lock()()
	call.Body, call.Status = nil, status
	s.calls = append(s.calls, call)
}

func (s *Server) serveAPI(rt route, r *request) Reply {
	answer := s.answer(rt, r)
	if s.opts.OnExchange != nil && strings.HasPrefix(r.URL.Path, "/api/") {
		s.opts.OnExchange(Exchange{Op: rt.op, Request: r.Request, Body: r.body, Reply: answer})
	}
	return answer
}

func (s *Server) answer(rt route, r *request) (answer Reply) {
	defer s.lock()()
	defer func() { answer.Header.Set("Date", s.now().Format(http.TimeFormat)) }()
	if refusal, refused := s.authorize(r, rt.need); refused {
		return refusal
	}
	if r.repo != nil && !strings.EqualFold(r.repoName(), r.repo.fullName()) {
		return s.moved(r)
	}
	serve := func() Reply { return conditional(r, rt.serve(r)) }
	if r.token == nil || s.opts.NoRateLimits {
		return serve()
	}
	i := r.token.installation
	return i.usage.meter(s.now(), i.hourlyLimit(), rt, serve)
}

// moved redirects from a repository's former name.
func (s *Server) moved(r *request) Reply {
	status := http.StatusTemporaryRedirect
	if r.Method == http.MethodGet {
		status = http.StatusMovedPermanently
	}
	from := "/repos/" + url.PathEscape(r.PathValue("owner")) + "/" + url.PathEscape(r.PathValue("repo"))
	answer := failure(status, "Moved Permanently")
	answer.Header.Set("Location", s.URL+strings.Replace(r.URL.RequestURI(), from, "/repos/"+r.repo.fullName(), 1))
	return answer
}

// conditional tags a reply by its body and the token that asked. So a page's tag says nothing of
// later pages, and no tag outlasts its token.
func conditional(r *request, answer Reply) Reply {
	if r.Method != http.MethodGet || answer.Status != http.StatusOK {
		return answer
	}
	etag := fmt.Sprintf(`W/"%x"`, sha256.Sum256(append([]byte(credential(r.Request)), answer.Body...)))
	if r.Header.Get("If-None-Match") == etag {
		answer = Reply{Status: http.StatusNotModified, Header: http.Header{}}
	}
	answer.Header.Set("ETag", etag)
	return answer
}
