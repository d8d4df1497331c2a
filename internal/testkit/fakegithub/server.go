// Package fakegithub is a stateful stand-in for GitHub Enterprise Server, on loopback, for the
// tests and the demo. It is never linked into testplan itself.
//
// An App sees the REST calls and the one GraphQL mutation that testplan uses, real git over
// HTTP, and signed webhooks. The stand-in verifies JWTs, expires and scopes tokens, and enforces
// permissions and GitHub's limits. Package contract checks it against GitHub's own descriptions.
//
// What people do are the methods of Installation, Repo and Pull. They return no errors: a step
// that cannot be taken is a mistake in the script, and goes to Options.Fatal.
//
// Server.Intercept, Server.Hold, Server.OnDelivery and Server.OnRun inject faults.
package fakegithub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"
)

// Options configures a Server.
type Options struct {
	// Dir is an empty folder for the repositories.
	Dir string
	// Fatal reports a step that cannot be taken, and must not return. The default panics.
	Fatal func(error)
	// NoRateLimits lifts the primary and secondary limits, for load tests.
	NoRateLimits bool
	// OnExchange, if set, sees every API request and the stand-in's own reply to it.
	OnExchange func(Exchange)
	// OnEvent, if set, sees every webhook before its delivery is attempted.
	OnEvent func(Delivery)
}

// Server is one GitHub with one App registered. It is safe for concurrent use.
type Server struct {
	// URL is the address to give the App.
	URL string

	opts   Options
	http   *http.Server
	ctx    context.Context
	cancel context.CancelFunc
	active sync.WaitGroup
	outbox *outbox
	faults faults

	// mu guards the fields below, and all state of installations, repositories and pull requests.
	mu            sync.Mutex
	closed        bool
	skew          time.Duration
	stoppedAt     time.Time
	lastID        int64
	app           App
	accounts      map[string]int64
	installations []*Installation
	repos         map[string]*Repo // By every name that each has had, in lower case.
	tokens        map[string]*token
	manifests     map[string]pendingApp
	calls         []Call
	actions       actionsState
}

// Start listens on a free loopback port.
func Start(opts Options) (*Server, error) {
	if opts.Dir == "" {
		return nil, errors.New("fakegithub: Options.Dir is empty")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("fakegithub: %w", err)
	}
	s := &Server{
		URL:       "http://" + listener.Addr().String(),
		opts:      opts,
		lastID:    1000,
		app:       defaultApp(),
		accounts:  map[string]int64{},
		repos:     map[string]*Repo{},
		tokens:    map[string]*token{},
		manifests: map[string]pendingApp{},
		actions:   actionsState{downloads: map[string]download{}},
	}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	s.outbox = newOutbox(opts.OnEvent)
	s.http = &http.Server{Handler: s.handler(), ReadHeaderTimeout: time.Minute}
	s.active.Go(func() { _ = s.http.Serve(listener) })
	s.active.Go(func() { s.outbox.run(s.ctx, s.App) })
	return s, nil
}

// Close abandons held requests and undelivered webhooks, and waits until nothing uses Dir.
func (s *Server) Close() {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	s.cancel()
	_ = s.http.Close()
	s.active.Wait()
}

// Advance moves the clock of timestamps and rate limits forward. Timestamps have whole seconds,
// as GitHub's do, so this is how a test puts two things in order. Tokens keep real time.
func (s *Server) Advance(d time.Duration) {
	defer s.lock()()
	s.skew += d
}

// StopClock leaves it to Advance alone to move that clock, for a test in which little time may pass.
func (s *Server) StopClock() {
	defer s.lock()()
	s.stoppedAt = time.Now()
}

// Calls returns the requests answered so far, without their bodies: all, or those of some operations.
func (s *Server) Calls(ops ...Op) []Call {
	defer s.lock()()
	var calls []Call
	for _, call := range s.calls {
		if len(ops) == 0 || slices.Contains(ops, call.Op) {
			calls = append(calls, call)
		}
	}
	return calls
}

func (s *Server) lock() (unlock func()) {
	s.mu.Lock()
	return s.mu.Unlock
}

func (s *Server) now() time.Time {
	return cmp.Or(s.stoppedAt, time.Now()).Add(s.skew).UTC().Truncate(time.Second)
}

func (s *Server) newID() int64 {
	s.lastID++
	return s.lastID
}

// accountID makes an account exist from the first time that it is named.
func (s *Server) accountID(login string) int64 {
	if s.accounts[login] == 0 {
		s.accounts[login] = s.newID()
	}
	return s.accounts[login]
}

func (s *Server) check(err error) {
	if err == nil {
		return
	}
	err = fmt.Errorf("fakegithub: %w", err)
	if s.opts.Fatal != nil {
		s.opts.Fatal(err)
	}
	panic(err)
}

func (s *Server) fatalf(format string, args ...any) { s.check(fmt.Errorf(format, args...)) }
