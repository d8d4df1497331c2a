// Package github is testplan's client for GitHub and GitHub Enterprise Server.
//
// An App speaks for the GitHub App itself and hands out a Repo for each repository, whose
// token is good for that repository alone. Lists are read to their last page, and every read
// is conditional, so asking again about something unchanged costs none of the rate limit.
// Nothing is retried here, except once after a token is rejected: the caller knows what is
// safe to repeat.
//
// Replies are decoded into the small structs of this package, because go-github's own fail on
// a repository that has a multi-select custom property.
package github

import (
	"context"
	"crypto/rsa"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/bradleyfalzon/ghinstallation/v2"
)

// Options says which App to act as, and where.
type Options struct {
	// URL is an Enterprise Server's address. Empty means github.com.
	URL        string
	AppID      int64
	PrivateKey *rsa.PrivateKey
	// Transport defaults to http.DefaultTransport.
	Transport http.RoundTripper
	// Observe, if set, is told of every request. It is called concurrently.
	Observe func(Call)
}

// App is a GitHub App. It is safe for concurrent use.
type App struct {
	id        int64
	key       *rsa.PrivateKey
	host      Host
	transport http.RoundTripper
	replies   *replyCache

	mu       sync.Mutex
	tokens   map[scope]*tokenSource
	limits   map[int64]*limiter
	identity *Registration
}

// New checks the options. It makes no request.
func New(opts Options) (*App, error) {
	host, err := ParseHost(opts.URL)
	if err != nil {
		return nil, err
	}
	return &App{
		id:        opts.AppID,
		key:       opts.PrivateKey,
		host:      host,
		transport: observed(opts.Transport, opts.Observe),
		replies:   newReplyCache(replyCacheBytes),
		tokens:    map[scope]*tokenSource{},
		limits:    map[int64]*limiter{},
	}, nil
}

// ID is the App's id.
func (a *App) ID() int64 { return a.id }

// Host is the server that the App lives on.
func (a *App) Host() Host { return a.host }

// Registration is the App as its owner registered it.
type Registration struct {
	ID          int64             `json:"id"`
	Slug        string            `json:"slug"`
	Name        string            `json:"name"`
	HTMLURL     string            `json:"html_url"`
	Permissions map[string]string `json:"permissions"`
	Events      []string          `json:"events"`
}

// BotLogin is the account that the App's comments and commits belong to.
func (r Registration) BotLogin() string { return r.Slug + "[bot]" }

// Self returns the App's registration. It asks GitHub until it has one answer, and keeps that.
func (a *App) Self(ctx context.Context) (Registration, error) {
	a.mu.Lock()
	known := a.identity
	a.mu.Unlock()
	if known != nil {
		return *known, nil
	}
	self, err := get[Registration](ctx, a.asApp(), at("app"))
	if err != nil {
		return Registration{}, err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.identity = &self
	return self, nil
}

// Installation is the App's presence in one account.
type Installation struct {
	ID          int64             `json:"id"`
	Account     User              `json:"account"`
	HTMLURL     string            `json:"html_url"`
	Permissions map[string]string `json:"permissions"`
	Events      []string          `json:"events"`
	CreatedAt   time.Time         `json:"created_at"`
	SuspendedAt time.Time         `json:"suspended_at"`
}

// Suspended reports whether the account's owner has cut off the App's access for now.
func (i Installation) Suspended() bool { return !i.SuspendedAt.IsZero() }

// Installations lists the App's installations, suspended ones included.
func (a *App) Installations(ctx context.Context) ([]Installation, error) {
	return list[Installation](ctx, a.asApp(), at("app/installations"))
}

// Installation returns one installation, or ErrNotFound once it is removed.
func (a *App) Installation(ctx context.Context, id int64) (Installation, error) {
	return get[Installation](ctx, a.asApp(), at("app/installations/{installation_id}", number(id)))
}

// Repositories lists what an installation covers, with a token that can read only metadata.
func (a *App) Repositories(ctx context.Context, installation int64) ([]Repository, error) {
	return repositories(ctx, a.asInstallation(scope{installation: installation}))
}

func repositories(ctx context.Context, c caller) ([]Repository, error) {
	type page struct {
		Repositories []Repository `json:"repositories"`
	}
	return listIn(ctx, c, at("installation/repositories"), func(p page) []Repository { return p.Repositories })
}

// Repo returns a client for a repository that was just listed. It makes no request.
func (a *App) Repo(installation int64, repository Repository) *Repo {
	return &Repo{
		Repository: repository,
		app:        a,
		caller:     a.asInstallation(scope{installation: installation, repository: repository.ID}),
	}
}

// OpenRepo finds a repository by its id, so it is right after a rename, and when another
// repository has taken the old name. The error is ErrNotFound where the installation is gone
// or no longer covers the repository.
func (a *App) OpenRepo(ctx context.Context, installation, repository int64) (*Repo, error) {
	// A token for one repository lists exactly that one.
	visible, err := repositories(ctx, a.asInstallation(scope{installation: installation, repository: repository}))
	if err != nil {
		return nil, err
	}
	for _, found := range visible {
		if found.ID == repository {
			return a.Repo(installation, found), nil
		}
	}
	return nil, fmt.Errorf("repository %d in installation %d: %w", repository, installation, ErrNotFound)
}

// Forget drops the tokens and cached replies of an installation.
func (a *App) Forget(installation int64) {
	a.replies.forget(installation)
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.limits, installation)
	for s := range a.tokens {
		if s.installation == installation {
			delete(a.tokens, s)
		}
	}
}

// signer returns a transport that signs requests as the App. Each user gets its own, because
// ghinstallation writes to it when it refreshes a token.
func (a *App) signer() *ghinstallation.AppsTransport {
	signer := ghinstallation.NewAppsTransportFromPrivateKey(a.transport, a.id, a.key)
	signer.BaseURL = a.host.API
	return signer
}

func (a *App) asApp() caller {
	a.mu.Lock()
	defer a.mu.Unlock()
	return caller{host: a.host, transport: a.signer(), replies: a.replies, limit: a.limiterOf(0)}
}

func (a *App) asInstallation(s scope) caller {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.tokens[s] == nil {
		a.tokens[s] = newTokenSource(s, a.signer)
	}
	return caller{
		host:      a.host,
		transport: a.transport,
		replies:   a.replies,
		limit:     a.limiterOf(s.installation),
		scope:     s,
		tokens:    a.tokens[s],
	}
}

// limiterOf needs a.mu.
func (a *App) limiterOf(installation int64) *limiter {
	if a.limits[installation] == nil {
		a.limits[installation] = &limiter{}
	}
	return a.limits[installation]
}
