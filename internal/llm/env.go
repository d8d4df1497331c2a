package llm

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	defaultBaseURL = "https://api.openai.com/v1"
	defaultTimeout = 10 * time.Minute
	// defaultReply is above the 25,000 tokens that OpenAI advises leaving a reasoning model.
	defaultReply   = 32_000
	minReply       = 256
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
	server.effort, err = parseEffort(get("TESTPLAN_MODEL_EFFORT"))
	if err != nil {
		return nil, err
	}
	size, sizeErr := parseTokens(get, "TESTPLAN_MODEL_CONTEXT", defaultContext, MinContextTokens)
	reply, replyErr := parseTokens(get, "TESTPLAN_MODEL_REPLY_TOKENS", defaultReply, minReply)
	if err := errors.Join(sizeErr, replyErr); err != nil {
		return nil, err
	}
	return &Model{
		Name: server.model, ContextTokens: size, Client: newOpenAI(server), replyTokens: reply, effort: server.effort,
	}, nil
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

func parseEffort(text string) (string, error) {
	efforts := []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"}
	effort := strings.ToLower(text)
	if effort != "" && !slices.Contains(efforts, effort) {
		return "", fmt.Errorf("TESTPLAN_MODEL_EFFORT is %q: want one of %s", text, strings.Join(efforts, ", "))
	}
	return effort, nil
}

func parseTokens(get func(string) string, name string, usual, least int) (int, error) {
	if get(name) == "" {
		return usual, nil
	}
	tokens, err := strconv.Atoi(get(name))
	if err != nil || tokens < least {
		return 0, fmt.Errorf("%s is %q: want a number of tokens, at least %d", name, get(name), least)
	}
	return tokens, nil
}
