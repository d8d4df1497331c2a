package service

import (
	"context"
	"errors"
	"regexp"
	"sync"
	"time"

	"github.com/testplan/testplan/internal/code/parallel"
	"github.com/testplan/testplan/internal/github"
	"github.com/testplan/testplan/internal/llm"
	"github.com/testplan/testplan/internal/service/names"
	"github.com/testplan/testplan/internal/service/store"
)

// gaveWay is why a pass was cancelled at a model call. Another pass follows, and finds the
// replies that this one has paid for in the cache.
type gaveWay struct{ error }

func (g gaveWay) Unwrap() error { return g.error }

// The events that make a draft pointless, or unwanted.
var (
	errClosed   = errors.New("the pull request was closed")
	errLabelled = errors.New("the pull request has the skip label")
	errPushed   = errors.New("the pull request has a new head")
	errWaived   = errors.New("someone with write access gave a waiver")
)

// supervisor stands between a pass and its model calls. It ends the pass where a call would have to
// wait for a turn, or where the draft has been overtaken. Deliveries are only hints, so one that is
// late or repeated interrupts nothing: the supervisor asks GitHub what is true.
type supervisor struct {
	lease    *store.Lease
	repo     *github.Repo
	tick     time.Duration
	pass     context.Context
	endPass  context.CancelCauseFunc
	watchers sync.WaitGroup

	mu sync.Mutex
	// examined is how many of the lease's new requests have turned out to change nothing.
	examined int64
}

// superviseModelCalls returns the context for a pass, whose cause is a gaveWay if the supervisor ends it.
func (s *Service) superviseModelCalls(
	ctx context.Context, lease *store.Lease, repo *github.Repo,
) (context.Context, *supervisor) {
	ctx, cancel := context.WithCancelCause(ctx)
	return ctx, &supervisor{lease: lease, repo: repo, tick: s.options.Tick, pass: ctx, endPass: cancel}
}

func (s *supervisor) close() {
	s.endPass(nil)
	s.watchers.Wait()
}

// meter returns spend with the supervisor in front of it, as every call passes through its meter.
func (s *supervisor) meter(spend llm.Meter) llm.Meter { return supervisedMeter{s, spend} }

type supervisedMeter struct {
	*supervisor
	spend llm.Meter
}

func (m supervisedMeter) Reserve(ctx context.Context, tokens int) (llm.Settle, error) {
	settle, err := m.spend.Reserve(ctx, tokens)
	if err != nil {
		return nil, err
	}
	// This comes last, so that nothing but the call itself follows the look for news.
	head := m.lease.Head
	if err := m.admit(ctx, head); err != nil {
		m.endPass(gaveWay{err})
		return nil, errors.Join(context.Canceled, settle(context.WithoutCancel(ctx), llm.Usage{}))
	}
	call, endCall := context.WithCancel(m.pass)
	m.watchers.Go(func() {
		if err := parallel.Try(func() error { return m.watch(call, head) }); err != nil && call.Err() == nil {
			m.endPass(gaveWay{err})
		}
	})
	return func(ctx context.Context, used llm.Usage) error {
		endCall()
		return settle(ctx, used)
	}, nil
}

// admit returns why a call must not be made. Not knowing is a reason too.
func (s *supervisor) admit(ctx context.Context, head string) error {
	s.mu.Lock()
	err := s.lease.StepAside(ctx)
	s.mu.Unlock()
	if err != nil {
		return err
	}
	return s.overtaken(ctx, head)
}

// watch returns when the call ends or is overtaken. A call that is paid for outlives a failure to look.
func (s *supervisor) watch(call context.Context, head string) error {
	for wait := s.tick; ; {
		select {
		case <-call.Done():
			return nil
		case <-time.After(wait):
		}
		switch err := s.overtaken(call, head); {
		case err == nil:
			wait = s.tick
		case isNews(err):
			return err
		default:
			wait *= 2
		}
	}
}

func isNews(err error) bool {
	return errors.Is(err, errClosed) || errors.Is(err, errLabelled) ||
		errors.Is(err, errPushed) || errors.Is(err, errWaived)
}

// overtaken says what has overtaken the draft for a head, if anything has. It asks GitHub only
// after some replica has stored a delivery about the pull request.
func (s *supervisor) overtaken(ctx context.Context, head string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests, err := s.lease.NewRequests(ctx)
	if err != nil || requests == s.examined {
		return err
	}
	pr, err := s.repo.PullRequest(ctx, s.lease.Number)
	switch {
	case err != nil:
		return err
	case !pr.IsOpen():
		return errClosed
	case pr.HasLabel(names.SkipLabel):
		return errLabelled
	case pr.Head.SHA != head:
		return errPushed
	}
	if err := s.waived(ctx); err != nil {
		return err
	}
	s.examined = requests
	return nil
}

// mayWaive matches every comment that waives, and a few that only look like it.
var mayWaive = regexp.MustCompile(`(?i)` + names.Command + `[\s\pZ]+waive`)

// waived heeds only those who can waive, or any stranger could have a draft paid for again and again.
func (s *supervisor) waived(ctx context.Context) error {
	commands, err := s.lease.Commands(ctx)
	for _, command := range commands {
		if !mayWaive.MatchString(command.Body) {
			continue
		}
		canWrite, err := s.repo.CanWrite(ctx, command.Author)
		if err != nil {
			return err
		}
		if canWrite {
			return errWaived
		}
	}
	return err
}
