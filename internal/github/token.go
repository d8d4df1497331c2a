package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	gogithub "github.com/google/go-github/v60/github"
)

const tokenOperation = "POST /app/installations/{installation_id}/access_tokens"

// authTransport adds the caller's credentials to a request.
type authTransport struct {
	next http.RoundTripper
	// asApp signs a request with the App's key, and then sends it through next.
	asApp http.RoundTripper
}

func (t authTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	if infoOf(req.Context()).tokens == nil {
		return t.asApp.RoundTrip(req.Clone(req.Context()))
	}
	resp, token, err := t.sendWithToken(req, "")
	if token != "" && errors.Is(err, ErrUnauthorized) {
		// A rejected request had no effect, so even a write is safe to send again.
		resp, _, err = t.sendWithToken(req, token)
	}
	return resp, err
}

// sendWithToken sends a copy of the request with a token other than the rejected one.
func (t authTransport) sendWithToken(req *http.Request, rejected string) (*http.Response, string, error) {
	ctx := req.Context()
	token, err := infoOf(ctx).tokens.get(ctx, 2*requestTimeout, rejected)
	if err != nil {
		return nil, "", err
	}
	req = req.Clone(ctx)
	req.Header.Set("Authorization", "Bearer "+token)
	if req.GetBody != nil {
		req.Body, err = req.GetBody()
		if err != nil {
			return nil, "", err
		}
	}
	resp, err := t.next.RoundTrip(req)
	return resp, token, err
}

// scope is what a token may touch: one repository or, with none, the installation's metadata.
type scope struct {
	installation, repository int64
	// actions is set for a token that can use the repository's Actions, and nothing else.
	actions bool
}

// grant is what a token is asked for with, and what it comes back with. The requests are raw because
// go-github's permissions lack merge_queues.
type grant struct {
	RepositoryIDs []int64           `json:"repository_ids,omitempty"`
	Permissions   map[string]string `json:"permissions,omitempty"`
}

type mintedToken struct {
	grant
	Token     string    `json:"token"`
	ExpiresAt time.Time `json:"expires_at"`
}

const actionsPermission = "actions"

func (s scope) grant() grant {
	switch {
	case s.repository == 0:
		return grant{Permissions: map[string]string{"metadata": "read"}}
	case s.actions:
		return grant{RepositoryIDs: []int64{s.repository}, Permissions: map[string]string{actionsPermission: "write"}}
	}
	return grant{RepositoryIDs: []int64{s.repository}}
}

// tokenSource keeps the token of one scope. ghinstallation's own cache will not do: it keeps a
// rejected token, and hands out one with a minute left.
type tokenSource struct {
	client *gogithub.Client
	scope  scope
	// limit is the installation's, so that a limit on its tokens silences no other installation.
	limit *limiter

	turn    chan struct{} // A lock that a cancelled caller can stop waiting for.
	token   string
	expires time.Time
}

// get returns a token that is not the rejected one and, unless new, has at least life left.
func (t *tokenSource) get(ctx context.Context, life time.Duration, rejected string) (string, error) {
	select {
	case t.turn <- struct{}{}:
		defer func() { <-t.turn }()
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
	if t.token != rejected && time.Until(t.expires) >= life {
		return t.token, nil
	}
	wanted := t.scope.grant()
	minted, err := t.mint(ctx, wanted)
	if !t.scope.actions && minted.Permissions[actionsPermission] != "" {
		// This token is handed to git, so it is exchanged for one that cannot start or delete runs.
		wanted.Permissions = minted.Permissions
		delete(wanted.Permissions, actionsPermission)
		minted, err = t.mint(ctx, wanted)
	}
	t.token, t.expires = minted.Token, minted.ExpiresAt
	return t.token, err
}

func (t *tokenSource) mint(ctx context.Context, wanted grant) (mintedToken, error) {
	ctx = caller{limit: t.limit}.begin(ctx, tokenOperation)
	address := fmt.Sprintf("app/installations/%d/access_tokens", t.scope.installation)
	minted, _, err := raw[mintedToken](ctx, t.client, http.MethodPost, address, wanted)
	// A 422 says that the installation does not cover the repository, or lacks the permission.
	if t.scope.actions {
		return minted, reclassify(explain(ctx, err), ErrNoActions)
	}
	return minted, reclassify(explain(ctx, err), ErrNotFound)
}
