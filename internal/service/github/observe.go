package github

import (
	"context"
	"net/http"
	"strconv"
	"time"
)

// Call is one finished request, for metrics.
type Call struct {
	// Operation is the method and route, such as "GET /repos/{owner}/{repo}/pulls".
	Operation string
	// Installation is zero for a request that the App makes as itself.
	Installation int64
	// Status is zero where no reply came, and 304 where the reply cost none of the rate limit.
	Status   int
	Duration time.Duration
	// Remaining is what is left of the REST rate limit, or -1 where the reply does not say.
	Remaining int
}

type callKey struct{}

// labelled carries a request's name through ghinstallation and go-github to the observer.
func labelled(ctx context.Context, operation string, installation int64) context.Context {
	return context.WithValue(ctx, callKey{}, Call{Operation: operation, Installation: installation})
}

func observed(next http.RoundTripper, observe func(Call)) http.RoundTripper {
	if next == nil {
		next = http.DefaultTransport
	}
	if observe == nil {
		return next
	}
	return observer{next: next, observe: observe}
}

type observer struct {
	next    http.RoundTripper
	observe func(Call)
}

func (o observer) RoundTrip(req *http.Request) (*http.Response, error) {
	call, _ := req.Context().Value(callKey{}).(Call)
	start := time.Now()
	resp, err := o.next.RoundTrip(req)
	call.Duration, call.Remaining = time.Since(start), -1
	if err == nil {
		call.Status = resp.StatusCode
		remaining, err := strconv.Atoi(resp.Header.Get("X-RateLimit-Remaining"))
		if err == nil && resp.Header.Get("X-RateLimit-Resource") != "graphql" {
			call.Remaining = remaining
		}
	}
	o.observe(call)
	return resp, err
}
