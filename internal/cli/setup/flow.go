package setup

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	_ "embed" // for the page
	"encoding/json"
	"errors"
	"fmt"
	"html/template"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/testplan/testplan/internal/github"
)

// Flow registers one App.
type Flow struct {
	Host github.Host
	// Organization owns the App. Empty means the user who is signed in.
	Organization string
	Manifest     Manifest
	// Announce is given the address that the user must open.
	Announce func(url string)
	// Save stores the credentials, which GitHub gives out only once.
	Save func(github.Credentials) error
}

// Run serves the flow's pages until the App exists or ctx ends. If Save fails, the credentials
// are returned with its error.
func (f Flow) Run(ctx context.Context, listener net.Listener) (github.Credentials, error) {
	origin := "http://" + listener.Addr().String()
	f.Manifest.RedirectURL = origin + "/created"
	s := &session{Flow: f, state: rand.Text(), done: make(chan struct{})}

	routes := http.NewServeMux()
	routes.HandleFunc("GET /{$}", s.withState(s.start))
	routes.HandleFunc("GET /created", s.withState(s.finish))
	server := &http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second}
	served := make(chan error, 1)
	go func() { served <- server.Serve(listener) }()
	f.Announce(origin + "/?state=" + s.state)

	var err error
	select {
	case <-s.done:
	case <-ctx.Done():
		err = ctx.Err()
	case err = <-served:
	}
	// Let the last page reach the browser, which may hold spare connections open for longer.
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	if server.Shutdown(grace) != nil {
		_ = server.Close()
	}

	s.mu.Lock() // waits for an exchange that is under way
	defer s.mu.Unlock()
	if s.credentials.ID != 0 {
		return s.credentials, s.saveErr
	}
	return github.Credentials{}, err
}

type session struct {
	Flow
	state string
	done  chan struct{}

	mu          sync.Mutex
	credentials github.Credentials
	saveErr     error
}

// withState admits only the browser that was given the announced address, so that another site
// cannot finish the flow with an App of its own.
func (s *session) withState(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(r.URL.Query().Get("state")), []byte(s.state)) != 1 {
			const problem = "This link is not from the running setup. Open the address that it printed."
			render(w, http.StatusForbidden, page{Problem: problem})
			return
		}
		next(w, r)
	}
}

func (s *session) start(w http.ResponseWriter, _ *http.Request) {
	manifest, err := json.Marshal(s.Manifest)
	if err != nil {
		render(w, http.StatusInternalServerError, page{Problem: err.Error()})
		return
	}
	render(w, http.StatusOK, page{
		Action:       s.Host.NewAppURL(s.Organization) + "?state=" + s.state,
		Organization: s.Organization,
		Manifest:     s.Manifest,
		ManifestJSON: string(manifest),
	})
}

func (s *session) finish(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.credentials.ID == 0 {
		// A code works once, so closing the tab must not abandon the exchange.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), time.Minute)
		defer cancel()
		credentials, err := s.Host.ConvertManifest(ctx, r.URL.Query().Get("code"))
		if err != nil {
			render(w, http.StatusBadGateway, page{Problem: explainExchange(err)})
			return
		}
		s.credentials, s.saveErr = credentials, s.Save(credentials)
		defer close(s.done)
	}
	if s.saveErr != nil {
		const problem = "The App exists, but its credentials could not be saved. See the terminal."
		render(w, http.StatusInternalServerError, page{Problem: problem})
		return
	}
	render(w, http.StatusOK, page{Created: s.credentials.Name, InstallURL: InstallURL(s.credentials.Registration)})
}

func explainExchange(err error) string {
	if errors.Is(err, github.ErrNotFound) {
		return "GitHub does not know this code: it was used, or is over an hour old. " +
			"Start again from the address that setup printed."
	}
	return fmt.Sprintf("GitHub did not hand over the credentials (%v). Reload this page to try again.", err)
}

// InstallURL is the page on which an App is installed.
func InstallURL(app github.Registration) string { return app.HTMLURL + "/installations/new" }

type page struct {
	Action, Organization, ManifestJSON string
	Manifest                           Manifest
	Created, InstallURL                string
	Problem                            string
}

//go:embed page.html
var pageSource string

var pageTemplate = template.Must(template.New("").Parse(pageSource))

func render(w http.ResponseWriter, status int, p page) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_ = pageTemplate.Execute(w, p) // fails only once the browser has gone
}
