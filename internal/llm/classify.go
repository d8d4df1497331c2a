package llm

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/sashabaranov/go-openai"

	"github.com/testplan/testplan/internal/secret"
)

var (
	aboutSchema  = regexp.MustCompile(`(?i)response_format|json_schema|grammar`)
	aboutContext = regexp.MustCompile(
		`(?i)context[ _](length|size|window)|exceed_context|prompt is too long|` +
			`too many (input )?tokens|token count .*exceeds`)
	contextSize = regexp.MustCompile(
		`(?i)(?:context (?:length|size|window)(?: is| of)?(?: only)? \(?|tokens > |: Limit )(\d{3,})`)
	replySize = regexp.MustCompile(
		`(?i)max_(?:completion_)?tokens.*?(?:at most |\[1, |\d > |or equal to \W?)(\d{3,})`)
)

// numberIn returns the number that a pattern captures, or 0.
func numberIn(message string, pattern *regexp.Regexp) int {
	match := pattern.FindStringSubmatch(message)
	if match == nil {
		return 0
	}
	number, _ := strconv.Atoi(match[1])
	return number
}

func malformed(status int) bool {
	return status == http.StatusBadRequest || status == http.StatusUnprocessableEntity
}

func overflows(status int, message string) bool {
	return status == http.StatusRequestEntityTooLarge ||
		// One request is over the account's tokens a minute, which no waiting cures.
		status == http.StatusTooManyRequests && strings.HasPrefix(message, "Request too large") ||
		(malformed(status) || status == http.StatusInternalServerError) && aboutContext.MatchString(message)
}

// filtered recognises Azure's refusal of a prompt.
func filtered(message string) bool { return strings.Contains(message, "content_filter") }

// describe returns a failure's HTTP status, 0 if it has none, and the server's words.
func describe(err error) (status int, message string) {
	if usual, ok := errors.AsType[*openai.APIError](err); ok {
		if code, ok := usual.Code.(string); ok && code != "" {
			return usual.HTTPStatusCode, fmt.Sprintf("%s (%s)", usual.Message, code)
		}
		return usual.HTTPStatusCode, usual.Message
	}
	if other, ok := errors.AsType[*openai.RequestError](err); ok {
		return other.HTTPStatusCode, string(other.Body)
	}
	return 0, err.Error()
}

func (c *openAI) classify(err error, header http.Header) error {
	status, message := describe(err)
	if overflows(status, message) {
		return &ContextError{Limit: numberIn(message, contextSize)}
	}
	if filtered(message) {
		return errFiltered
	}
	// A local server takes any key, and one such as "x" is no secret.
	if len(c.key) >= 8 {
		message = strings.ReplaceAll(message, c.key, secret.Masked)
	}
	message = excerpt(message)
	switch {
	case status == 0:
		return fmt.Errorf("%w: %s", ErrUnavailable, message)
	case status == http.StatusTooManyRequests || status == http.StatusRequestTimeout || status >= 500:
		return throttled{fmt.Errorf("%w: status %d: %s", ErrUnavailable, status, message), retryAfter(header)}
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return fmt.Errorf("%w: status %d: %s; check OPENAI_API_KEY", ErrRejected, status, message)
	default:
		return fmt.Errorf("%w: status %d: %s; check TESTPLAN_MODEL and OPENAI_BASE_URL", ErrRejected, status, message)
	}
}

// retryAfter reads the header in either of its forms. It is negative where there is none.
func retryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if wait, err := time.ParseDuration(value + "s"); err == nil {
		return wait
	}
	if when, err := http.ParseTime(value); err == nil {
		return max(time.Until(when), 0)
	}
	return -1
}

// excerpt makes a server's words fit for one line of an error.
func excerpt(text string) string {
	const most = 240
	runes := []rune(strings.Join(strings.Fields(secret.Mask(text)), " "))
	if len(runes) > most {
		return string(runes[:most]) + "…"
	}
	return string(runes)
}
