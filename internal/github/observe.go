package github

import (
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

func observed(next http.RoundTripper, observe func(Call)) http.RoundTripper {
	if next == nil {
		next = http.DefaultTransport
	}
	if observe == nil {
		return next
	}
	return observeTransport{next: next, observe: observe}
}

// observeTransport reports each request that is really sent.
type observeTransport struct {
	next    http.RoundTripper
	observe func(Call)
}

func (o observeTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	info := infoOf(req.Context())
	call := Call{Operation: info.operation, Installation: info.scope.installation}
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
