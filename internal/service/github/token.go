package github

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/bradleyfalzon/ghinstallation/v2"
	tokenapi "github.com/google/go-github/v88/github" // The major version that ghinstallation takes its options from.
)

const tokenOperation = "POST /app/installations/{installation_id}/access_tokens"

// scope is what a token may touch: one repository or, with none, the installation's metadata.
type scope struct{ installation, repository int64 }

func (s scope) options() *tokenapi.InstallationTokenOptions {
	if s.repository == 0 {
		return &tokenapi.InstallationTokenOptions{Permissions: &tokenapi.InstallationPermissions{Metadata: new("read")}}
	}
	return &tokenapi.InstallationTokenOptions{RepositoryIDs: []int64{s.repository}}
}

// tokenSource keeps the token of one scope. The cache is ours because ghinstallation's keeps a
// rejected token, and hands out one with a minute left.
type tokenSource struct {
	scope  scope
	signer func() *ghinstallation.AppsTransport

	turn    chan struct{} // A lock that a cancelled caller can stop waiting for.
	token   string
	expires time.Time
}

func newTokenSource(s scope, signer func() *ghinstallation.AppsTransport) *tokenSource {
	return &tokenSource{scope: s, signer: signer, turn: make(chan struct{}, 1)}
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
	var err error
	t.token, t.expires, err = t.mint(ctx)
	return t.token, err
}

func (t *tokenSource) mint(ctx context.Context) (token string, expires time.Time, err error) {
	ctx, cancel := context.WithTimeout(labelled(ctx, tokenOperation, 0), requestTimeout)
	defer cancel()
	minter := ghinstallation.NewFromAppsTransport(t.signer(), t.scope.installation)
	minter.InstallationTokenOptions = t.scope.options()
	token, err = minter.Token(ctx)
	var failed *ghinstallation.HTTPError
	if errors.As(err, &failed) && failed.Response != nil {
		defer failed.Response.Body.Close()
		// A 422 says that the installation does not cover the repository.
		return "", time.Time{}, reclassify(failure(tokenOperation, failed.Response), ErrNotFound)
	}
	if err != nil {
		return "", time.Time{}, fmt.Errorf("GitHub: %w", err)
	}
	expires, _, err = minter.Expiry()
	return token, expires, err
}
