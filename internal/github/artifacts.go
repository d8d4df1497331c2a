package github

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	gogithub "github.com/google/go-github/v60/github"
)

const downloadTimeout = 2 * time.Minute

// ArtifactError says what is wrong with an artifact that cannot be had. Asking again will not help.
type ArtifactError string

func (e ArtifactError) Error() string { return "the artifact " + string(e) }

const (
	errNoArtifact       ArtifactError = "is missing"
	errArtifactExpired  ArtifactError = "has expired"
	errArtifactTooLarge ArtifactError = "is too large"
)

// Artifact downloads the zip of a run's newest artifact of a name, if it is at most maxBytes.
func (a Actions) Artifact(ctx context.Context, run int64, name string, maxBytes int64) ([]byte, error) {
	found, err := a.newestArtifact(ctx, run, name)
	switch {
	case err != nil:
		return nil, err
	case found == nil:
		return nil, errNoArtifact
	case found.GetExpired():
		return nil, errArtifactExpired
	case found.GetSizeInBytes() > maxBytes:
		return nil, errArtifactTooLarge
	}
	r := a.repo
	located := r.begin(ctx, "GET", "actions/artifacts/{artifact_id}/{archive_format}")
	address, _, err := r.client.Actions.DownloadArtifact(located, r.owner, r.name, found.GetID(), 0)
	if errors.Is(err, ErrNotFound) {
		return nil, errArtifactExpired
	}
	if err != nil {
		return nil, explain(located, err)
	}
	archive, err := r.app.download(ctx, address, maxBytes)
	return archive, explain(located, err)
}

func (a Actions) newestArtifact(ctx context.Context, run int64, name string) (newest *gogithub.Artifact, err error) {
	r := a.repo
	ctx = r.begin(ctx, "GET", "actions/runs/{run_id}/artifacts")
	// The request is raw because go-github cannot ask for one name.
	address := r.address(fmt.Sprintf("actions/runs/%d/artifacts?name=%s", run, url.QueryEscape(name)))
	list, _, err := raw[gogithub.ArtifactList](ctx, r.client, http.MethodGet, address, nil)
	for _, artifact := range list.Artifacts {
		if artifact.GetName() == name && artifact.GetID() > newest.GetID() {
			newest = artifact
		}
	}
	return newest, explain(ctx, err)
}

// download reads from GitHub's storage, which is another host and is sent no token. The address
// is itself a credential, and explain keeps it out of errors.
func (a *App) download(ctx context.Context, address *url.URL, maxBytes int64) ([]byte, error) {
	if address.Scheme != "https" && !strings.HasPrefix(a.host.API, address.Scheme+"://") {
		return nil, errors.New("refusing to download an artifact without TLS")
	}
	ctx, cancel := context.WithTimeout(ctx, downloadTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, err
	}
	resp, err := a.storage.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the artifact's storage answered %d", resp.StatusCode)
	}
	archive, err := io.ReadAll(io.LimitReader(resp.Body, maxBytes+1))
	if int64(len(archive)) > maxBytes {
		return nil, errArtifactTooLarge
	}
	return archive, err
}
