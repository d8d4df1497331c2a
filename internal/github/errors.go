package github

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"

	gogithub "github.com/google/go-github/v60/github"
)

// The failures that callers tell apart, with errors.Is. A rate limit is a *RateLimitError.
var (
	// ErrUnauthorized reports credentials that GitHub rejects. For the App's own, that is a
	// wrong id or key, or a clock that is more than 30 seconds off.
	ErrUnauthorized = errors.New("GitHub rejected the credentials")
	// ErrNotFound reports something that is gone, or that the installation may not see.
	ErrNotFound = errors.New("not found on GitHub")
	// ErrSuspended reports an installation that its owner has suspended.
	ErrSuspended = errors.New("the installation is suspended")
	// ErrStaleHead reports a write that lost a race for a branch. Start over from its new head.
	ErrStaleHead = errors.New("the branch has moved")
	// ErrRefused reports a request that a rule or a missing permission forbids. Do not repeat it.
	ErrRefused = errors.New("GitHub refused the request")
)

// Error is a request that GitHub answered with a failure.
type Error struct {
	// Operation is the method and route, as in Call.
	Operation string
	Status    int
	Message   string
	kind      error
}

func (e *Error) Error() string {
	if e.Status == http.StatusOK {
		return fmt.Sprintf("GitHub: %s: %s", e.Operation, e.Message)
	}
	return fmt.Sprintf("GitHub: %s: %d %s", e.Operation, e.Status, e.Message)
}

// Unwrap returns the sentinel or the *RateLimitError that the failure amounts to, if any.
func (e *Error) Unwrap() error { return e.kind }

// failure classifies a reply by its status and headers.
func failure(operation string, resp *http.Response) *Error {
	e := &Error{Operation: operation, Status: resp.StatusCode, Message: messageOf(resp)}
	switch status := resp.StatusCode; {
	case isRateLimit(resp, e.Message):
		e.kind = &RateLimitError{Wait: waitAfter(resp.Header)}
	case status == http.StatusUnauthorized:
		e.kind = ErrUnauthorized
	case status == http.StatusForbidden && mentions(e.Message, "suspended"):
		e.kind = ErrSuspended
	case status == http.StatusForbidden:
		e.kind = ErrRefused
	case status == http.StatusNotFound, status == http.StatusGone:
		e.kind = ErrNotFound
	}
	return e
}

func messageOf(resp *http.Response) string {
	var (
		plain     *gogithub.ErrorResponse
		primary   *gogithub.RateLimitError
		secondary *gogithub.AbuseRateLimitError
		message   string
	)
	switch err := gogithub.CheckResponse(resp); {
	case errors.As(err, &primary):
		message = primary.Message
	case errors.As(err, &secondary):
		message = secondary.Message
	case errors.As(err, &plain):
		message = plain.Message
		for _, detail := range plain.Errors {
			message += ": " + cmp.Or(detail.Message, detail.Field+" is "+detail.Code)
		}
	}
	return cmp.Or(strings.Join(strings.Fields(message), " "), http.StatusText(resp.StatusCode))
}

// reclassify gives a 422 the meaning that it has for one operation.
func reclassify(err, kind error) error {
	var failed *Error
	if errors.As(err, &failed) && failed.Status == http.StatusUnprocessableEntity {
		failed.kind = kind
	}
	return err
}

func mentions(message, phrase string) bool {
	return strings.Contains(strings.ToLower(message), phrase)
}
