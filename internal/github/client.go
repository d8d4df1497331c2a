package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	gogithub "github.com/google/go-github/v60/github"
)

const maxRedirects = 3

// newClient returns a go-github client for a host. Whoever is in a request's context makes it.
func newClient(host Host, transport http.RoundTripper) (*gogithub.Client, error) {
	root, err := url.Parse(host.API + "/")
	if err != nil {
		return nil, ErrBadURL
	}
	client := gogithub.NewClient(&http.Client{Transport: transport, CheckRedirect: checkRedirect})
	client.BaseURL, client.UserAgent = root, "testplan"
	return client, nil
}

// checkRedirect follows a renamed repository, but takes no credentials to another host and
// lets no write turn into a read that then looks like success.
func checkRedirect(req *http.Request, via []*http.Request) error {
	first := via[0]
	switch {
	case req.URL.Scheme != first.URL.Scheme || req.URL.Host != first.URL.Host:
		return fmt.Errorf("refusing a redirect to %s://%s", req.URL.Scheme, req.URL.Host)
	case req.Method != first.Method:
		return fmt.Errorf("refusing a redirect that turns %s into %s", first.Method, req.Method)
	case len(via) > maxRedirects:
		return errors.New("too many redirects")
	}
	return nil
}

// caller is who makes a request: an installation or, with no scope and no tokens, the App itself.
type caller struct {
	scope  scope
	limit  *limiter
	tokens *tokenSource
}

// requestInfo travels in a request's context, through go-github, to the transports.
type requestInfo struct {
	caller
	// operation names the request in errors and metrics.
	operation string
}

type requestInfoKey struct{}

// begin returns the context for one operation of the caller.
func (c caller) begin(ctx context.Context, operation string) context.Context {
	return context.WithValue(ctx, requestInfoKey{}, requestInfo{caller: c, operation: operation})
}

func infoOf(ctx context.Context) requestInfo {
	info, _ := ctx.Value(requestInfoKey{}).(requestInfo)
	return info
}

// explain names the operation in an error from go-github. It drops the request's address, which
// may hold a one-time code.
func explain(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	_, answered := errors.AsType[*Error](err)
	_, limited := errors.AsType[*RateLimitError](err)
	if answered || limited {
		return err
	}
	return fmt.Errorf("GitHub: %s: %w", infoOf(ctx).operation, err)
}

// raw makes a request that go-github's services cannot, and decodes the reply. Each use says why.
func raw[T any](
	ctx context.Context, client *gogithub.Client, method, address string, body any,
) (reply T, resp *gogithub.Response, err error) {
	req, err := client.NewRequest(method, address, body)
	if err != nil {
		return reply, nil, err
	}
	resp, err = client.Do(ctx, req, &reply)
	return reply, resp, err
}
