package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
)

// Budget is the hard cap on one plan. It can only lower the default, which a zero field keeps.
type Budget struct {
	Calls int
	// Tokens counts input and output together.
	Tokens int
}

// DefaultBudget leaves room for look-ups, a repair and a retry or two.
func DefaultBudget() Budget { return Budget{Calls: 12, Tokens: 250_000} }

// Session is one plan's use of a model. It is safe for concurrent use.
type Session struct {
	model  *Model
	budget Budget
	fresh  bool
	sleep  func(context.Context, time.Duration) error
	// replyTokens is the room that a reply and its thinking get where nothing is short.
	replyTokens int

	mu       sync.Mutex
	used     Usage
	reserved Usage
	window   int
}

// Start begins a session. A fresh one reads nothing from the cache, and still fills it.
func (m *Model) Start(budget Budget, fresh bool) *Session {
	most := DefaultBudget()
	budget.Calls = min(cmp.Or(budget.Calls, most.Calls), most.Calls)
	budget.Tokens = min(cmp.Or(budget.Tokens, most.Tokens), most.Tokens)
	return &Session{
		model: m, budget: budget, fresh: fresh, sleep: sleep,
		window: cmp.Or(m.ContextTokens, defaultContext), replyTokens: cmp.Or(m.replyTokens, defaultReply),
	}
}

// Usage is what the session has spent so far.
func (s *Session) Usage() Usage {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.used
}

// Budget is the session's cap, with defaults filled in.
func (s *Session) Budget() Budget { return s.budget }

// ContextTokens is the room for one prompt and its reply. It shrinks with each [*ContextError], so
// a caller that packs its prompt again will send less.
func (s *Session) ContextTokens() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.window
}

// shrink lowers the window after a request of an estimated size was too long.
func (s *Session) shrink(estimate, limit int) {
	// Where the request should have fitted, this model's tokens are shorter than estimated.
	smaller := min(limit, estimate*9/10)
	if limit == 0 {
		smaller = min(max(estimate/2, MinContextTokens), estimate*9/10)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.window = min(s.window, smaller)
}

const (
	maxAttempts  = 3
	firstBackoff = 500 * time.Millisecond
	// longestWait is the most that a plan waits on Retry-After. Beyond it, rules are the better answer.
	longestWait = time.Minute
)

// complete gets one reply, through outages that pass quickly.
func (s *Session) complete(ctx context.Context, req Request, room int) (Reply, error) {
	for attempt := 1; ; attempt++ {
		reply, err := s.attempt(ctx, req, room)
		// A timeout is slow and may be billed, so it gets one more try only.
		if !errors.Is(err, ErrUnavailable) || attempt == maxAttempts || attempt > 1 && errors.Is(err, errTimeout) {
			return reply, err
		}
		wait := firstBackoff << (2 * (attempt - 1))
		if told, ok := errors.AsType[throttled](err); ok && told.after >= 0 {
			wait = told.after
		}
		if wait > longestWait {
			return reply, err
		}
		if err := s.sleep(ctx, wait); err != nil {
			return reply, err
		}
	}
}

// attempt makes one call, with its greatest cost set aside beforehand. The request's limit on the reply
// is raised towards room, for thinking.
func (s *Session) attempt(ctx context.Context, req Request, room int) (Reply, error) {
	least := req.greatestCost()
	held, err := s.reserve(least, room)
	if err != nil {
		return Reply{}, err
	}
	var used Usage
	defer func() { s.release(held, used) }()

	most := held
	settle, err := s.meter(ctx, most)
	if errors.Is(err, ErrBudget) && most != least {
		// Near a cap, a call with little room to think is better than none.
		most = least
		settle, err = s.meter(ctx, most)
	}
	if err != nil {
		return Reply{}, err
	}
	req.MaxOutputTokens = most.OutputTokens
	reply, err := s.model.Client.Complete(ctx, req)
	used = reply.Usage
	used.Calls = 1
	if overflow, ok := errors.AsType[*ContextError](err); ok {
		s.shrink(most.Tokens(), overflow.Limit)
	} else if errors.Is(err, ErrContextTooSmall) {
		s.shrink(most.Tokens(), 0)
	}
	if err != nil && (errors.Is(err, errTimeout) || ctx.Err() != nil) {
		// The server may have gone on working, so the reservation stands.
		used.InputTokens = most.InputTokens
		return reply, err
	}
	// A reservation that cannot be settled errs on the safe side, and is no reason to lose a reply.
	_ = settle(context.WithoutCancel(ctx), used)
	return reply, err
}

func (s *Session) meter(ctx context.Context, most Usage) (Settle, error) {
	if s.model.Meter == nil {
		return func(context.Context, Usage) error { return nil }, nil
	}
	return s.model.Meter.Reserve(ctx, most.Tokens())
}

// reserve sets aside the least that a call needs, and as much of the room for its reply as can be spared.
func (s *Session) reserve(least Usage, room int) (Usage, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	total := s.used.Plus(s.reserved).Plus(least)
	switch {
	case total.Calls > s.budget.Calls:
		return Usage{}, fmt.Errorf("%w: %d calls a plan", ErrBudget, s.budget.Calls)
	case total.Tokens() > s.budget.Tokens:
		return Usage{}, fmt.Errorf("%w: %d tokens a plan", ErrBudget, s.budget.Tokens)
	}
	// Half of what the cap leaves stays for other calls, and a tenth of the context for an estimate that is low.
	thinking := min(room-least.OutputTokens, (s.budget.Tokens-total.Tokens())/2, s.window*9/10-least.Tokens())
	held := least.Plus(Usage{OutputTokens: max(thinking, 0)})
	s.reserved = s.reserved.Plus(held)
	return held, nil
}

func (s *Session) release(most, used Usage) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.reserved = s.reserved.Plus(Usage{-most.Calls, -most.InputTokens, -most.OutputTokens})
	s.used = s.used.Plus(used)
}

func sleep(ctx context.Context, wait time.Duration) error {
	select {
	case <-time.After(wait):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
