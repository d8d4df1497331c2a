package llm

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"
)

const (
	defaultBaseURL = "https://api.openai.com/v1"
	defaultTimeout = 5 * time.Minute
	defaultContext = 128_000
	// MinContextTokens is the smallest context in which instructions, some code and a reply fit.
	MinContextTokens = 4096
)

// The two names under which servers take the limit on a reply.
const (
	fieldMaxTokens           = "max_tokens"
	fieldMaxCompletionTokens = "max_completion_tokens"
)

// FromEnv returns the model that the environment names, or nil where TESTPLAN_MODEL is unset.
// It makes no request.
func FromEnv(getenv func(string) string) (*Model, error) {
	get := func(name string) string { return strings.TrimSpace(getenv(name)) }
	server := serverSettings{model: get("TESTPLAN_MODEL"), key: get("OPENAI_API_KEY")}
	if server.model == "" {
		return nil, nil
	}
	if server.key == "" && get("OPENAI_BASE_URL") == "" {
		return nil, errors.New("TESTPLAN_MODEL is set, but neither OPENAI_API_KEY nor OPENAI_BASE_URL: " +
			"set the key for OpenAI, or the URL of another server")
	}
	base, err := parseBaseURL(cmp.Or(get("OPENAI_BASE_URL"), defaultBaseURL))
	if err != nil {
		return nil, err
	}
	server.baseURL = strings.TrimRight(base.String(), "/")
	server.timeout, err = parseTimeout(get("TESTPLAN_MODEL_TIMEOUT"))
	if err != nil {
		return nil, err
	}
	server.limitField, err = parseLimitField(get("TESTPLAN_MODEL_MAX_TOKENS_FIELD"), base)
	if err != nil {
		return nil, err
	}
	size, err := parseContext(get("TESTPLAN_MODEL_CONTEXT"))
	if err != nil {
		return nil, err
	}
	return &Model{Name: server.model, ContextTokens: size, Client: newOpenAI(server)}, nil
}

func parseBaseURL(text string) (*url.URL, error) {
	base, err := url.Parse(text)
	if err != nil || base.Host == "" || (base.Scheme != "http" && base.Scheme != "https") {
		// The value is not repeated, since it may hold a password.
		return nil, errors.New("OPENAI_BASE_URL is not an http or https URL, such as http://localhost:8080/v1")
	}
	if base.RawQuery != "" || base.Fragment != "" {
		return nil, errors.New("OPENAI_BASE_URL takes no query; for Azure, end it in /openai/v1")
	}
	return base, nil
}

func parseTimeout(text string) (time.Duration, error) {
	if text == "" {
		return defaultTimeout, nil
	}
	timeout, err := time.ParseDuration(text)
	if err != nil || timeout <= 0 {
		return 0, fmt.Errorf("TESTPLAN_MODEL_TIMEOUT is %q: want a positive duration, such as 90s or 5m", text)
	}
	return timeout, nil
}

func parseLimitField(text string, base *url.URL) (string, error) {
	switch host := base.Hostname(); {
	case text == fieldMaxTokens || text == fieldMaxCompletionTokens:
		return text, nil
	case text != "":
		return "", fmt.Errorf("TESTPLAN_MODEL_MAX_TOKENS_FIELD is %q: want %s or %s",
			text, fieldMaxTokens, fieldMaxCompletionTokens)
	case strings.HasSuffix(host, ".openai.com") || strings.HasSuffix(host, ".azure.com"):
		return fieldMaxCompletionTokens, nil
	default:
		return fieldMaxTokens, nil
	}
}

func parseContext(text string) (int, error) {
	if text == "" {
		return defaultContext, nil
	}
	size, err := strconv.Atoi(text)
	if err != nil || size < MinContextTokens {
		return 0, fmt.Errorf("TESTPLAN_MODEL_CONTEXT is %q: want a number of tokens, at least %d",
			text, MinContextTokens)
	}
	return size, nil
}
