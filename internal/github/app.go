// Package github is testplan's client for GitHub and GitHub Enterprise Server.
//
// An App speaks for the GitHub App itself and hands out a Repo for each repository, whose
// token is good for that repository alone. Lists are read to their last page, and every read
// is conditional, so asking again about something unchanged costs none of the rate limit for as
// long as the token lasts, which is an hour. Nothing is retried here, except once after a token
// is rejected: the caller knows what is safe to repeat.
//
// One go-github client makes all of an App's requests. Each passes through these transports, which
// read who is calling from its context: limitTransport, cacheTransport, authTransport,
// replyTransport and observeTransport.
package github

import (
	"context"
	"crypto/rsa"
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/bradleyfalzon/ghinstallation/v2"
	gogithub "github.com/google/go-github/v60/github"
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
	id      int64
	host    Host
	client  *gogithub.Client
	replies *replyCache
	// storage carries the downloads of artifacts, with no credentials.
	storage http.RoundTripper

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
	replies := newReplyCache(replyCacheBytes)
	var transport http.RoundTripper = replyTransport{next: observed(opts.Transport, opts.Observe)}
	signer := ghinstallation.NewAppsTransportFromPrivateKey(transport, opts.AppID, opts.PrivateKey)
	transport = authTransport{next: transport, asApp: signer}
	transport = cacheTransport{next: transport, replies: replies}
	client, err := newClient(host, limitTransport{next: transport})
	if err != nil {
		return nil, err
	}
	return &App{
		id:      opts.AppID,
		host:    host,
		client:  client,
		replies: replies,
		storage: observed(opts.Transport, nil),
		tokens:  map[scope]*tokenSource{},
		limits:  map[int64]*limiter{},
	}, nil
}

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
	ctx = a.asApp().begin(ctx, "GET /app")
	// The request is raw because go-github's permissions lack merge_queues.
	self, _, err := raw[Registration](ctx, a.client, http.MethodGet, "app", nil)
	if err != nil {
		return Registration{}, explain(ctx, err)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.identity = &self
	return self, nil
}

// Installation is the App's presence in one account. It is read with raw requests, because
// go-github's permissions lack merge_queues.
type Installation struct {
	ID          int64             `json:"id"`
	Account     User              `json:"account"`
	HTMLURL     string            `json:"html_url"`
	Permissions map[string]string `json:"permissions"`
	CreatedAt   time.Time         `json:"created_at"`
	SuspendedAt time.Time         `json:"suspended_at"`
}

// Suspended reports whether the account's owner has cut off the App's access for now.
func (i Installation) Suspended() bool { return !i.SuspendedAt.IsZero() }

// Installations lists the App's installations, suspended ones included.
func (a *App) Installations(ctx context.Context) ([]Installation, error) {
	ctx = a.asApp().begin(ctx, "GET /app/installations")
	return allPages(ctx, func(page gogithub.ListOptions) ([]Installation, *gogithub.Response, error) {
		address := "app/installations" + pageQuery(url.Values{}, page)
		return raw[[]Installation](ctx, a.client, http.MethodGet, address, nil)
	})
}

// Installation returns one installation, or ErrNotFound once it is removed.
func (a *App) Installation(ctx context.Context, id int64) (Installation, error) {
	ctx = a.asApp().begin(ctx, "GET /app/installations/{installation_id}")
	found, _, err := raw[Installation](ctx, a.client, http.MethodGet, fmt.Sprintf("app/installations/%d", id), nil)
	return found, explain(ctx, err)
}

// Repositories lists what an installation covers, with a token that can read only metadata.
func (a *App) Repositories(ctx context.Context, installation int64) ([]Repository, error) {
	return a.repositories(ctx, scope{installation: installation})
}

func (a *App) repositories(ctx context.Context, s scope) ([]Repository, error) {
	ctx = a.asInstallation(s).begin(ctx, "GET /installation/repositories")
	found, err := allPages(ctx, func(page gogithub.ListOptions) ([]*gogithub.Repository, *gogithub.Response, error) {
		list, resp, err := a.client.Apps.ListRepos(ctx, &page)
		if list == nil {
			return nil, resp, err
		}
		return list.Repositories, resp, err
	})
	return convert(found, repositoryOf), err
}

// OpenRepo finds a repository by its id, so it is right after a rename, and when another
// repository has taken the old name. The error is ErrNotFound where the installation is gone
// or no longer covers the repository.
func (a *App) OpenRepo(ctx context.Context, installation, repository int64) (*Repo, error) {
	// A token for one repository lists exactly that one.
	visible, err := a.repositories(ctx, scope{installation: installation, repository: repository})
	if err != nil {
		return nil, err
	}
	for _, found := range visible {
		if found.ID == repository {
			return a.repo(installation, found), nil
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

func (a *App) asApp() caller {
	a.mu.Lock()
	defer a.mu.Unlock()
	return caller{limit: a.limiterOf(0)}
}

func (a *App) asInstallation(s scope) caller {
	a.mu.Lock()
	defer a.mu.Unlock()
	limit := a.limiterOf(s.installation)
	if a.tokens[s] == nil {
		a.tokens[s] = &tokenSource{client: a.client, scope: s, limit: limit, turn: make(chan struct{}, 1)}
	}
	return caller{scope: s, limit: limit, tokens: a.tokens[s]}
}

// limiterOf returns an installation's limiter or, for zero, the App's. The caller holds a.mu.
func (a *App) limiterOf(installation int64) *limiter {
	if a.limits[installation] == nil {
		a.limits[installation] = &limiter{}
	}
	return a.limits[installation]
}
