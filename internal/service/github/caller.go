package github

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	gogithub "github.com/google/go-github/v60/github"
)

const (
	// requestTimeout is well over the 10 seconds after which GitHub gives up on a request itself.
	requestTimeout = 30 * time.Second
	maxReplyBytes  = 64 << 20
	maxRedirects   = 3
)

// caller makes requests as one identity: the App, an installation, or nobody.
type caller struct {
	host      Host
	transport http.RoundTripper
	replies   *replyCache
	limit     *limiter
	scope     scope
	tokens    *tokenSource // Nil where the transport authenticates, or nothing does.
}

type request struct {
	operation string
	method    string
	url       string
	etag      string
	body      any
	// result takes the reply's JSON, if set.
	result any
	// inspect, if set, finds a failure in a decoded 200 reply.
	inspect func(http.Header) error
}

type reply struct {
	notModified bool
	header      http.Header
}

// write sends body and decodes the reply into result. Either may be nil.
func (c caller) write(ctx context.Context, method string, to route, body, result any) error {
	_, err := c.do(ctx, request{
		operation: method + " " + to.template, method: method, url: to.on(c.host), body: body, result: result,
	})
	return err
}

func (c caller) do(ctx context.Context, req request) (got reply, err error) {
	if err := c.limit.admit(time.Now()); err != nil {
		return reply{}, err
	}
	defer func() { c.limit.record(time.Now(), err) }()
	if c.tokens == nil {
		return c.send(ctx, req, "")
	}
	token, err := c.tokens.get(ctx, 2*requestTimeout, "")
	if err != nil {
		return reply{}, err
	}
	if got, err = c.send(ctx, req, token); !errors.Is(err, ErrUnauthorized) {
		return got, err
	}
	// A rejected request had no effect, so even a write is safe to send again.
	if token, err = c.tokens.get(ctx, 2*requestTimeout, token); err != nil {
		return reply{}, err
	}
	return c.send(ctx, req, token)
}

func (c caller) send(ctx context.Context, req request, token string) (reply, error) {
	ctx, cancel := context.WithTimeout(labelled(ctx, req.operation, c.scope.installation), requestTimeout)
	defer cancel()
	// Each request gets a new client: after one secondary limit, a used one stalls for up to an hour.
	client := gogithub.NewClient(&http.Client{Transport: c.transport, CheckRedirect: checkRedirect})
	client.UserAgent = "testplan"
	httpReq, err := client.NewRequest(req.method, req.url, req.body)
	if err != nil {
		return reply{}, fmt.Errorf("GitHub: %s: %w", req.operation, err)
	}
	if token != "" {
		httpReq.Header.Set("Authorization", "Bearer "+token)
	}
	if req.etag != "" {
		httpReq.Header.Set("If-None-Match", req.etag)
	}
	resp, err := client.BareDo(ctx, httpReq)
	if resp == nil {
		return reply{}, fmt.Errorf("GitHub: %s: %w", req.operation, withoutURL(err))
	}
	defer resp.Body.Close()
	switch {
	case resp.StatusCode == http.StatusNotModified && req.etag != "":
		return reply{notModified: true, header: resp.Header}, nil
	case err != nil:
		return reply{}, failure(req.operation, resp.Response)
	}
	return reply{header: resp.Header}, req.decode(resp.Response)
}

func (req request) decode(resp *http.Response) error {
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxReplyBytes))
	if err == nil && req.result != nil {
		err = json.Unmarshal(body, req.result)
	}
	if err != nil {
		return fmt.Errorf("GitHub: %s: reading the reply: %w", req.operation, err)
	}
	if req.inspect != nil {
		return req.inspect(resp.Header)
	}
	return nil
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
