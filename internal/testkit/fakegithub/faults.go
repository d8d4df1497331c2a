package fakegithub

import (
	"net/http"
	"slices"
	"sync"
	"time"
)

// Interceptor stands between a request and the stand-in. The request has its effect if and when
// serve is called. No lock is held meanwhile, so an interceptor may block, or act as a person.
type Interceptor func(call Call, serve func() Reply) Reply

// Always is the count for an interceptor that applies until it is removed.
const Always = -1

// Intercept applies an interceptor to an operation's next few requests. Earlier interceptors
// are nearer the client.
func (s *Server) Intercept(op Op, times int, intercept Interceptor) (remove func()) {
	added := &fault{op: op, left: times, intercept: intercept}
	s.faults.mu.Lock()
	defer s.faults.mu.Unlock()
	s.faults.list = append(s.faults.list, added)
	return func() {
		s.faults.mu.Lock()
		defer s.faults.mu.Unlock()
		added.left = 0
	}
}

// Fail answers with a status, such as 502, and the request has no effect.
func Fail(status int) Interceptor {
	return func(Call, func() Reply) Reply { return failure(status, http.StatusText(status)) }
}

// FailAfterEffect serves the request, then answers with a status such as 502.
func FailAfterEffect(status int) Interceptor {
	return func(_ Call, serve func() Reply) Reply {
		serve()
		return failure(status, http.StatusText(status))
	}
}

// LoseReply serves the request, then cuts the connection.
func LoseReply(_ Call, serve func() Reply) Reply {
	serve()
	return Reply{}
}

// PrimaryLimit answers that the hour's requests are spent, and reset after wait.
func PrimaryLimit(wait time.Duration) Interceptor {
	return func(call Call, _ func() Reply) Reply {
		answer, now := primaryLimit(call.Op), time.Now().UTC()
		answer.Header.Set("Date", now.Format(http.TimeFormat))
		(&window{limit: requestsPerHour, used: requestsPerHour, resets: now.Add(wait)}).describe(answer.Header)
		return answer
	}
}

// SecondaryLimit answers with status 403 or 429, and with Retry-After unless wait is zero.
func SecondaryLimit(status int, wait time.Duration) Interceptor {
	return func(Call, func() Reply) Reply { return secondaryLimit(status, wait) }
}

// Held is a request that is stopped on its way.
type Held struct {
	// Arrived is closed once the request is waiting.
	Arrived <-chan struct{}
	// Release lets it go on, even if its client has died. It may be called early, or twice.
	Release func()
}

// Hold stops an operation's next request before its effect.
func (s *Server) Hold(op Op) Held {
	held, wait := s.newHold()
	s.Intercept(op, 1, func(_ Call, serve func() Reply) Reply {
		if !wait() {
			return Reply{}
		}
		return serve()
	})
	return held
}

// HoldReply stops an operation's next request between its effect and its reply.
func (s *Server) HoldReply(op Op) Held {
	held, wait := s.newHold()
	s.Intercept(op, 1, func(_ Call, serve func() Reply) Reply {
		defer wait()
		return serve()
	})
	return held
}

func (s *Server) newHold() (held Held, wait func() (released bool)) {
	arrived, release := make(chan struct{}), make(chan struct{})
	return Held{Arrived: arrived, Release: sync.OnceFunc(func() { close(release) })}, func() bool {
		close(arrived)
		select {
		case <-release:
			return true
		case <-s.ctx.Done():
			return false
		}
	}
}

type fault struct {
	op        Op
	left      int
	intercept Interceptor
}

type faults struct {
	mu   sync.Mutex
	list []*fault
}

func (f *faults) apply(call Call, serve func() Reply) Reply {
	f.mu.Lock()
	f.list = slices.DeleteFunc(f.list, func(each *fault) bool { return each.left == 0 })
	list := slices.Clone(f.list)
	f.mu.Unlock()
	return f.chain(list, call, serve)
}

// chain uses up a fault only when a request reaches it.
func (f *faults) chain(list []*fault, call Call, serve func() Reply) Reply {
	for i, each := range list {
		if f.take(each, call.Op) {
			return each.intercept(call, func() Reply { return f.chain(list[i+1:], call, serve) })
		}
	}
	return serve()
}

func (f *faults) take(each *fault, op Op) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if each.left == 0 || each.op != AnyOp && each.op != op {
		return false
	}
	if each.left > 0 {
		each.left--
	}
	return true
}
