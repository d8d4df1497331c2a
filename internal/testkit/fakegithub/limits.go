package fakegithub

import (
	"net/http"
	"strconv"
	"sync/atomic"
	"time"
)

// GitHub's rate limits for one installation.
const (
	requestsPerHour    = 5000
	maxConcurrent      = 100
	pointsPerMinute    = 900 // For each endpoint.
	pointsPerWrite     = 5
	creationsPerMinute = 80
	creationsPerHour   = 500
)

// usage is what an installation has spent of its limits.
type usage struct {
	inFlight atomic.Int64
	windows  map[string]*window
}

// window is a limit that starts afresh each period.
type window struct {
	limit, used int
	resets      time.Time
}

func (u *usage) window(now time.Time, name string, limit int, period time.Duration) *window {
	if u.windows == nil {
		u.windows = map[string]*window{}
	}
	if w := u.windows[name]; w == nil || !now.Before(w.resets) {
		u.windows[name] = &window{limit: limit, resets: now.Add(period)}
	}
	return u.windows[name]
}

// HourlyLimit is the installation's primary limit, which grows with its repositories.
func (i *Installation) HourlyLimit() int {
	defer i.s.lock()()
	return i.hourlyLimit()
}

func (i *Installation) hourlyLimit() int {
	const fewRepositories, perRepository, most = 20, 50, 12_500
	if len(i.repos) <= fewRepositories {
		return requestsPerHour
	}
	return min(requestsPerHour+perRepository*len(i.repos), most)
}

// Spend uses up some of this hour's requests, as another replica would.
func (i *Installation) Spend(requests int) {
	defer i.s.lock()()
	i.usage.window(i.s.now(), "core", i.hourlyLimit(), time.Hour).used += requests
}

// meter serves a request if the limits allow it, and charges for it unless the reply is a 304.
func (u *usage) meter(now time.Time, hourly int, rt route, serve func() Reply) Reply {
	resource := "core"
	if rt.op == OpCommit {
		resource = "graphql"
	}
	primary := u.window(now, resource, hourly, time.Hour)
	costs := u.secondaryCosts(now, rt)
	var answer Reply
	switch wait := u.secondaryWait(now, costs); {
	case primary.used >= primary.limit:
		answer = primaryLimit(rt.op)
	case wait > 0:
		answer = secondaryLimit(http.StatusForbidden, wait)
	default:
		answer = serve()
		if answer.Status != http.StatusNotModified {
			primary.used++
			for w, cost := range costs {
				w.used += cost
			}
		}
	}
	answer.Header.Set("X-RateLimit-Resource", resource)
	primary.describe(answer.Header)
	return answer
}

func (u *usage) secondaryCosts(now time.Time, rt route) map[*window]int {
	points := u.window(now, "points for "+string(rt.op), pointsPerMinute, time.Minute)
	costs := map[*window]int{points: 1}
	if rt.method != http.MethodGet {
		costs[points] = pointsPerWrite
	}
	if rt.method == http.MethodPost {
		costs[u.window(now, "creations a minute", creationsPerMinute, time.Minute)] = 1
		costs[u.window(now, "creations an hour", creationsPerHour, time.Hour)] = 1
	}
	return costs
}

func (u *usage) secondaryWait(now time.Time, costs map[*window]int) (wait time.Duration) {
	if u.inFlight.Load() > maxConcurrent {
		wait = time.Minute
	}
	for w, cost := range costs {
		if w.used+cost > w.limit {
			wait = max(wait, w.resets.Sub(now))
		}
	}
	return wait
}

func (w *window) describe(header http.Header) {
	header.Set("X-RateLimit-Limit", strconv.Itoa(w.limit))
	header.Set("X-RateLimit-Remaining", strconv.Itoa(w.limit-w.used))
	header.Set("X-RateLimit-Reset", strconv.FormatInt(w.resets.Unix(), 10))
}

func primaryLimit(op Op) Reply {
	const message = "API rate limit exceeded for installation."
	if op == OpCommit {
		return graphQLFailure("RATE_LIMITED", message)
	}
	return failure(http.StatusForbidden, message)
}

// secondaryLimit leaves out Retry-After where wait is zero.
func secondaryLimit(status int, wait time.Duration) Reply {
	answer := reply(status, object{
		"message": "You have exceeded a secondary rate limit. " +
			"Please wait a few minutes before you try again.",
		"documentation_url": "https://docs.github.com/rest/overview/rate-limits-for-the-rest-api" +
			"#about-secondary-rate-limits",
	})
	if wait > 0 {
		answer.Header.Set("Retry-After", strconv.Itoa(int((wait+time.Second-1)/time.Second)))
	}
	return answer
}
