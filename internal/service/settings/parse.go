package settings

import (
	"crypto/rsa"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/dustin/go-humanize"
)

var errNotSet = errors.New("is not set; `testplan setup` registers an App and writes its credentials")

// Error is a variable that is missing or wrong.
type Error struct {
	Variable string
	Err      error
}

func (e *Error) Error() string { return e.Variable + " " + e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// reader collects every mistake, so that the operator can fix them all at once.
type reader struct {
	getenv func(string) string
	errs   []error
}

func (r *reader) fail(variable string, err error) {
	r.errs = append(r.errs, &Error{Variable: variable, Err: err})
}

// read parses a variable into value, and reports whether it is set.
func read[T any](r *reader, variable string, value *T, parse func(string) (T, error)) bool {
	text := strings.TrimSpace(r.getenv(variable))
	if text == "" {
		return false
	}
	if parsed, err := parse(text); err != nil {
		r.fail(variable, err)
	} else {
		*value = parsed
	}
	return true
}

func require[T any](r *reader, variable string, value *T, parse func(string) (T, error)) {
	if !read(r, variable, value, parse) {
		r.fail(variable, errNotSet)
	}
}

func (r *reader) privateKey(key **rsa.PrivateKey) {
	inline := read(r, "TESTPLAN_PRIVATE_KEY", key, parseInlineKey)
	inFile := read(r, "TESTPLAN_PRIVATE_KEY_FILE", key, readPrivateKey)
	switch {
	case inline && inFile:
		r.fail("TESTPLAN_PRIVATE_KEY", errors.New("and TESTPLAN_PRIVATE_KEY_FILE are both set; keep one"))
	case !inline && !inFile:
		r.fail("TESTPLAN_PRIVATE_KEY", fmt.Errorf("(or TESTPLAN_PRIVATE_KEY_FILE) %w", errNotSet))
	}
}

func parseInlineKey(text string) (*rsa.PrivateKey, error) {
	if !strings.Contains(text, "-----") {
		return nil, errors.New("does not hold an RSA private key in PEM form; " +
			"if it is the path of one, put it in TESTPLAN_PRIVATE_KEY_FILE")
	}
	return ParsePrivateKey(text)
}

func readPrivateKey(path string) (*rsa.PrivateKey, error) {
	if strings.Contains(path, "PRIVATE KEY") {
		// The error from opening it would print the key.
		return nil, errors.New("holds a key and not a path; put the key in TESTPLAN_PRIVATE_KEY")
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot be read: %w", err)
	}
	return ParsePrivateKey(string(text))
}

func parseAppID(text string) (int64, error) {
	id, err := strconv.ParseInt(text, 10, 64)
	if err != nil || id < 1 {
		return 0, fmt.Errorf("is %q, but must be the number shown as App ID on the App's settings page", text)
	}
	return id, nil
}

func parseListen(text string) (string, error) {
	if _, _, err := net.SplitHostPort(text); err != nil {
		return "", fmt.Errorf("is %q, but must be an address such as :8080 or 127.0.0.1:8080", text)
	}
	return text, nil
}

// parseDatabaseURL never repeats the value, which may hold a password.
func parseDatabaseURL(text string) (string, error) {
	address, err := url.Parse(text)
	if err != nil || (address.Scheme != "postgres" && address.Scheme != "postgresql") {
		return "", errors.New("must look like postgres://user:password@host/database; leave it unset for SQLite")
	}
	return text, nil
}

var accountName = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]*$`)

func parseOwners(text string) ([]string, error) {
	owners := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
	for _, owner := range owners {
		if !accountName.MatchString(owner) {
			return nil, fmt.Errorf("holds %q, which is not the name of a user or an organization", owner)
		}
	}
	if len(owners) == 0 {
		return nil, errors.New("names no account; leave it unset to serve all")
	}
	return owners, nil
}

func parseLogLevel(text string) (slog.Level, error) {
	var level slog.Level
	if level.UnmarshalText([]byte(text)) != nil {
		return 0, fmt.Errorf("is %q, but must be debug, info, warn or error", text)
	}
	return level, nil
}

func parseLogFormat(text string) (string, error) {
	if text != "json" && text != "text" {
		return "", fmt.Errorf("is %q, but must be json or text", text)
	}
	return text, nil
}

func countBetween(least, most int) func(string) (int, error) {
	return func(text string) (int, error) {
		count, err := strconv.Atoi(text)
		if err != nil || count < least || count > most {
			return 0, fmt.Errorf("is %q, but must be a whole number from %d to %d", text, least, most)
		}
		return count, nil
	}
}

func durationFrom(least time.Duration) func(string) (time.Duration, error) {
	return func(text string) (time.Duration, error) {
		duration, err := time.ParseDuration(text)
		if err != nil || duration < least {
			return 0, fmt.Errorf("is %q, but must be a duration such as 30s, 5m or 48h, and at least %s", text, least)
		}
		return duration, nil
	}
}

func parseSize(text string) (int64, error) {
	size, err := humanize.ParseBytes(text)
	if err != nil || size < 1e6 || size > math.MaxInt64 {
		return 0, fmt.Errorf("is %q, but must be a size such as 500MB or 20GiB, and at least 1MB", text)
	}
	return int64(size), nil
}
