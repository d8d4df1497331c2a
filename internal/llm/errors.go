package llm

import (
	"errors"
	"fmt"
	"time"
)

// Why a question went unanswered. Errors from this package wrap one of these, or the error of the
// caller's context.
var (
	// ErrUnavailable is an outage, a rate limit or a timeout: asking later may work.
	ErrUnavailable = errors.New("the model is unavailable")
	// ErrRejected is a fault in the settings, such as a wrong key or a retired model. Asking again cannot help.
	ErrRejected  = errors.New("the model server rejected the request")
	ErrRefused   = errors.New("the model declined to answer")
	ErrTruncated = errors.New("the model's reply was cut off")
	ErrBadReply  = errors.New("the model's reply is not valid")
	ErrBudget    = errors.New("the model spend cap is reached")
	// ErrContextTooSmall is wrapped by every [*ContextError].
	ErrContextTooSmall = errors.New("the model's context is too small")
)

// errTimeout marks an attempt whose cost is unknown.
var errTimeout = errors.New("no reply within TESTPLAN_MODEL_TIMEOUT")

var (
	errRedirected = fmt.Errorf("%w: it answered with a redirect; set OPENAI_BASE_URL to the final address", ErrRejected)
	errFiltered   = fmt.Errorf("%w: the server's content filter stopped it", ErrRefused)
	// errNoRoomToThink is a reply that was cut off before any of its text.
	errNoRoomToThink = fmt.Errorf("%w while it was still thinking; raise TESTPLAN_MODEL_REPLY_TOKENS or lower "+
		"TESTPLAN_MODEL_EFFORT", ErrTruncated)
)

// ContextError is a prompt that does not fit the model's context.
type ContextError struct {
	// Limit is the context's size in tokens, or 0 where the server did not give it away.
	Limit int
}

func (e *ContextError) Error() string {
	if e.Limit == 0 {
		return "the prompt does not fit the model's context"
	}
	return fmt.Sprintf("the prompt does not fit the model's context of %d tokens", e.Limit)
}

func (e *ContextError) Unwrap() error { return ErrContextTooSmall }

// throttled is an outage with the server's word on when to come back.
type throttled struct {
	error
	after time.Duration
}

func (t throttled) Unwrap() error { return t.error }
