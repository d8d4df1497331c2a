package github

import (
	"context"
	"errors"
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
type scope struct{ installation, repository int64 }

func (s scope) options() *gogithub.InstallationTokenOptions {
	if s.repository == 0 {
		return &gogithub.InstallationTokenOptions{Permissions: &gogithub.InstallationPermissions{Metadata: new("read")}}
	}
	return &gogithub.InstallationTokenOptions{RepositoryIDs: []int64{s.repository}}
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
	ctx = caller{limit: t.limit}.begin(ctx, tokenOperation)
	created, _, err := t.client.Apps.CreateInstallationToken(ctx, t.scope.installation, t.scope.options())
	t.token, t.expires = created.GetToken(), created.GetExpiresAt().Time
	// A 422 says that the installation does not cover the repository.
	return t.token, reclassify(explain(ctx, err), ErrNotFound)
}
