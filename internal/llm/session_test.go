package llm_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/testplan/testplan/internal/llm"
	"github.com/testplan/testplan/internal/testkit/llmtest"
)

func TestWaitsBetweenAttempts(t *testing.T) {
	for name, test := range map[string]struct {
		failure llmtest.Response
		want    []time.Duration
	}{
		"as told":     {llmtest.Response{Status: 429, RetryAfter: "7"}, []time.Duration{7 * time.Second, 7 * time.Second}},
		"until then":  {llmtest.Response{Status: 429, RetryAfter: "Mon, 02 Jan 2006 15:04:05 GMT"}, []time.Duration{0, 0}},
		"backing off": {llmtest.Response{Status: 502}, []time.Duration{500 * time.Millisecond, 2 * time.Second}},
	} {
		t.Run(name, func(t *testing.T) {
			session := scripted(t, test.failure, test.failure, says(valid)).Model().Start(llm.Budget{}, false)
			var waits []time.Duration
			session.RecordWaits(&waits)
			if _, err := llm.Ask(t.Context(), session, question()); err != nil || !slices.Equal(waits, test.want) {
				t.Errorf("got %v after waiting %v, want an answer after %v", err, waits, test.want)
			}
		})
	}
}

// ledger is a Meter with no cap.
type ledger struct{ spent int }

func (l *ledger) Reserve(_ context.Context, tokens int) (llm.Settle, error) {
	l.spent += tokens
	return func(_ context.Context, used llm.Usage) error {
		l.spent += used.Tokens() - tokens
		return nil
	}, nil
}

func TestTimeoutIsTriedTwiceAndStaysSpent(t *testing.T) {
	server, meter := llmtest.New(t), &ledger{}
	server.Block()
	model := configured(t, server, map[string]string{"TESTPLAN_MODEL_TIMEOUT": "20ms"})
	session := model.With(nil, meter).Start(llm.Budget{}, false)
	session.RecordWaits(new([]time.Duration))
	_, err := llm.Ask(t.Context(), session, question())
	if !errors.Is(err, llm.ErrUnavailable) || session.Usage().Calls != 2 || meter.spent < 2*question().MaxOutputTokens {
		t.Errorf("got %v with %+v and %d spent", err, session.Usage(), meter.spent)
	}
}

func TestUsageIsTheServersCount(t *testing.T) {
	meter := &ledger{}
	server := scripted(t, llmtest.Response{Text: "junk", PromptTokens: 100}, llmtest.Response{Text: valid, PromptTokens: 130})
	session := server.Model().With(nil, meter).Start(llm.Budget{}, false)
	_, err := llm.Ask(t.Context(), session, question())
	want := llm.Usage{Calls: 2, InputTokens: 230, OutputTokens: llm.EstimateTokens("junk") + llm.EstimateTokens(valid)}
	if err != nil || session.Usage() != want || meter.spent != want.Tokens() {
		t.Errorf("got %v with %+v and %d spent, want %+v", err, session.Usage(), meter.spent, want)
	}
}

type emptyMeter struct{}

func (emptyMeter) Reserve(context.Context, int) (llm.Settle, error) { return nil, llm.ErrBudget }

func TestCapsStopACallBeforeItIsMade(t *testing.T) {
	for name, test := range map[string]struct {
		budget llm.Budget
		meter  llm.Meter
		calls  int
	}{
		"calls":  {llm.Budget{Calls: 1}, nil, 1},
		"tokens": {llm.Budget{Tokens: 500}, nil, 0},
		"meter":  {llm.Budget{}, emptyMeter{}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			server := scripted(t, says("junk"))
			session := server.Model().With(nil, test.meter).Start(test.budget, false)
			_, err := llm.Ask(t.Context(), session, question())
			if !errors.Is(err, llm.ErrBudget) || server.Calls() != test.calls || session.Usage().Calls != test.calls {
				t.Errorf("got %v after %d calls, want the cap after %d", err, server.Calls(), test.calls)
			}
		})
	}
}

func TestRepositoryCannotRaiseTheCap(t *testing.T) {
	if got := new(llm.Model).Start(llm.Budget{Calls: 1000, Tokens: 1e9}, false).Budget(); got != llm.DefaultBudget() {
		t.Errorf("got %+v", got)
	}
}

func TestCallInFlightCountsAgainstTheCapAndCanBeCancelled(t *testing.T) {
	server := llmtest.New(t)
	arrived, _ := server.Block()
	session := server.Model().Start(llm.Budget{Calls: 1}, false)
	ctx, cancel := context.WithCancel(t.Context())
	first := make(chan error)
	go func() {
		_, err := llm.Ask(ctx, session, question())
		first <- err
	}()
	<-arrived
	if _, err := llm.Ask(ctx, session, question()); !errors.Is(err, llm.ErrBudget) {
		t.Errorf("the second call got %v, want the cap", err)
	}
	cancel()
	if err := <-first; !errors.Is(err, context.Canceled) {
		t.Errorf("the first call got %v, want it cancelled", err)
	}
}

func TestProbePassesTheCache(t *testing.T) {
	server := llmtest.New(t)
	model := server.Model().With(llm.DiskCache(t.TempDir()), nil)
	if usage, err := llm.Probe(t.Context(), model); err != nil || usage.Calls != 1 {
		t.Errorf("got %+v, %v", usage, err)
	}
	server.Fail(401)
	if _, err := llm.Probe(t.Context(), model); !errors.Is(err, llm.ErrRejected) {
		t.Errorf("got %v, want a rejection", err)
	}
}
