package llm

import (
	"cmp"
	"crypto/tls"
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
	aboutContext = regexp.MustCompile(
		`(?i)context[ _](length|size|window)|exceed_context|prompt is too long|max_model_len|` +
			`too many (input )?tokens|token count .*exceeds`)
	contextSize = regexp.MustCompile(
		`(?i)(?:context (?:length|size|window)(?: is| of)?(?: only)? \(?|tokens > |: Limit |max_model_len\D*)(\d{3,})`)
	aboutFilter = regexp.MustCompile(`(?i)content_filter|invalid_prompt|was flagged`)
	aboutKey    = regexp.MustCompile(`(?i)api[ _]key`)
	aboutEffort = regexp.MustCompile(`(?i)reasoning[ _.]effort`)
	aboutModel  = regexp.MustCompile(`(?i)model_not_found|invalid model|not a valid model|decommissioned`)
	aboutCredit = regexp.MustCompile(`(?i)insufficient_quota|credit balance`)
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

// failure is a request that got no completion.
type failure struct {
	err error
	// status is 0 where no server answered.
	status int
	// message is in the server's words.
	message string
}

func describe(err error) failure {
	if usual, ok := errors.AsType[*openai.APIError](err); ok {
		if code, ok := usual.Code.(string); ok && code != "" {
			return failure{err, usual.HTTPStatusCode, fmt.Sprintf("%s (%s)", usual.Message, code)}
		}
		return failure{err, usual.HTTPStatusCode, usual.Message}
	}
	if other, ok := errors.AsType[*openai.RequestError](err); ok {
		return failure{err, other.HTTPStatusCode, string(other.Body)}
	}
	return failure{err, 0, err.Error()}
}

func (f failure) malformed() bool {
	return f.status == http.StatusBadRequest || f.status == http.StatusUnprocessableEntity
}

func (f failure) overflows() bool {
	return f.status == http.StatusRequestEntityTooLarge ||
		// One request is over the account's tokens a minute, which no waiting cures.
		f.status == http.StatusTooManyRequests && strings.HasPrefix(f.message, "Request too large") ||
		(f.malformed() || f.status == http.StatusInternalServerError) && aboutContext.MatchString(f.message)
}

// filtered recognises a provider's refusal of this one prompt.
func (f failure) filtered() bool { return aboutFilter.MatchString(f.message) }

// ranOutOfRoom recognises how OpenAI and Azure sometimes report a reply that thinking used up.
func (f failure) ranOutOfRoom() bool {
	return f.malformed() && strings.Contains(f.message, "output limit was reached")
}

// setting names what the operator has to change, where the failure shows that.
func (f failure) setting() string {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](f.err)
	switch {
	case errors.Is(f.err, openai.ErrReasoningEffortUnsupported), f.malformed() && aboutEffort.MatchString(f.message):
		return "TESTPLAN_MODEL_EFFORT"
	case errors.Is(f.err, openai.ErrChatCompletionInvalidModel), aboutModel.MatchString(f.message):
		return "TESTPLAN_MODEL, which may name a retired model"
	case f.status == http.StatusPaymentRequired, aboutCredit.MatchString(f.message):
		return "the credit of the account that OPENAI_API_KEY belongs to"
	case f.status == http.StatusUnauthorized, f.status == http.StatusForbidden,
		f.malformed() && aboutKey.MatchString(f.message):
		return "OPENAI_API_KEY"
	case untrusted:
		return "OPENAI_BASE_URL, and that this machine trusts the server's certificate"
	}
	return ""
}

func (c *openAI) classify(f failure, header http.Header) error {
	if f.overflows() {
		return &ContextError{Limit: numberIn(f.message, contextSize)}
	}
	if f.filtered() {
		return errFiltered
	}
	said := f.message
	// A local server takes any key, and one such as "x" is no secret.
	if len(c.key) >= 8 {
		said = strings.ReplaceAll(said, c.key, secret.Masked)
	}
	said = excerpt(said)
	if f.status != 0 {
		said = fmt.Sprintf("status %d: %s", f.status, said)
	}
	passing := f.status == 0 || f.status >= 500 ||
		f.status == http.StatusTooManyRequests || f.status == http.StatusRequestTimeout
	if passing && f.setting() == "" {
		return throttled{fmt.Errorf("%w: %s", ErrUnavailable, said), retryAfter(header)}
	}
	return fmt.Errorf("%w: %s; check %s", ErrRejected, said, cmp.Or(f.setting(), "TESTPLAN_MODEL and OPENAI_BASE_URL"))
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
