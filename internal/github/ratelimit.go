package github

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"time"
)

const (
	// unstatedWait is GitHub's advice for a secondary limit that names no time.
	unstatedWait = time.Minute
	longestWait  = time.Hour
)

// RateLimitError reports that GitHub takes no more requests from the installation for now.
type RateLimitError struct {
	Wait time.Duration
}

func (e *RateLimitError) Error() string {
	return fmt.Sprintf("GitHub: rate limited for another %s", e.Wait.Round(time.Second))
}

func isRateLimit(resp *http.Response, message string) bool {
	if resp.StatusCode != http.StatusForbidden {
		return resp.StatusCode == http.StatusTooManyRequests
	}
	return resp.Header.Get("Retry-After") != "" || resp.Header.Get("X-RateLimit-Remaining") == "0" ||
		mentions(message, "rate limit")
}

// waitAfter returns how long a limited reply says to wait, or zero where it does not say.
func waitAfter(header http.Header) time.Duration {
	if seconds, err := strconv.Atoi(header.Get("Retry-After")); err == nil {
		return min(max(time.Duration(seconds)*time.Second, time.Second), longestWait)
	}
	if header.Get("X-RateLimit-Remaining") != "0" {
		return 0
	}
	return untilReset(header)
}

// untilReset is zero where a reply does not say when its limit starts afresh.
func untilReset(header http.Header) time.Duration {
	reset, err := strconv.ParseInt(header.Get("X-RateLimit-Reset"), 10, 64)
	if err != nil {
		return 0
	}
	// The reset is on the server's clock, so measure it against the server's.
	now, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return min(max(time.Unix(reset, 0).Sub(now), time.Second), longestWait)
}

// limitTransport sends nothing while its caller is rate limited.
type limitTransport struct{ next http.RoundTripper }

func (t limitTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	limit := infoOf(req.Context()).limit
	if err := limit.admit(time.Now()); err != nil {
		return nil, err
	}
	resp, err := t.next.RoundTrip(req)
	limit.record(time.Now(), err)
	if err != nil {
		return nil, err
	}
	limit.noteQuota(time.Now(), resp.Header)
	// go-github keeps one count for all callers. If it knew when one installation's spent limit
	// is reset, it would hold back the others until then.
	resp.Header.Del("X-RateLimit-Reset")
	return resp, nil
}

// limiter keeps an installation quiet while it is limited, as GitHub bans Apps that carry on.
type limiter struct {
	mu      sync.Mutex
	until   time.Time
	backoff time.Duration
	// lowUntil is when the REST limit is reset, if the last reply showed over half of it spent.
	lowUntil time.Time
}

// QuotaIsLow reports whether an installation has spent over half of this hour's requests, as far as
// the last reply that this process had says.
func (a *App) QuotaIsLow(installation int64) bool {
	a.mu.Lock()
	l := a.limiterOf(installation)
	a.mu.Unlock()
	l.mu.Lock()
	defer l.mu.Unlock()
	return time.Now().Before(l.lowUntil)
}

func (l *limiter) noteQuota(now time.Time, header http.Header) {
	limit, limitErr := strconv.Atoi(header.Get("X-RateLimit-Limit"))
	remaining, remainingErr := strconv.Atoi(header.Get("X-RateLimit-Remaining"))
	if limitErr != nil || remainingErr != nil || header.Get("X-RateLimit-Resource") == "graphql" {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lowUntil = time.Time{}
	if remaining < limit/2 {
		l.lowUntil = now.Add(untilReset(header))
	}
}

func (l *limiter) admit(now time.Time) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if wait := l.until.Sub(now); wait > 0 {
		return &RateLimitError{Wait: wait}
	}
	return nil
}

// record notes a request's outcome. Where GitHub named no wait, it fills in one that doubles
// until a request succeeds.
func (l *limiter) record(now time.Time, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	var limited *RateLimitError
	if !errors.As(err, &limited) {
		if err == nil {
			l.backoff = 0
		}
		return
	}
	if limited.Wait == 0 {
		// Requests that were in flight together count as one strike.
		if !now.Before(l.until) {
			l.backoff = min(2*l.backoff, longestWait)
		}
		l.backoff = max(l.backoff, unstatedWait)
		limited.Wait = l.backoff
	}
	if until := now.Add(limited.Wait); until.After(l.until) {
		l.until = until
	}
}
