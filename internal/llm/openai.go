package llm

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/sashabaranov/go-openai"
)

type serverSettings struct {
	model, baseURL, key, limitField string
	timeout                         time.Duration
}

// dialect is the form of request that a server takes.
type dialect struct {
	limitField string
	noSchema   bool
}

// openAI speaks the chat completions protocol, and remembers the dialect that last worked.
type openAI struct {
	serverSettings
	api     *openai.Client
	dialect atomic.Pointer[dialect]
}

func newOpenAI(settings serverSettings) *openAI {
	config := openai.DefaultConfig(settings.key)
	config.BaseURL = settings.baseURL
	config.HTTPClient = &http.Client{
		// Code goes to the configured server and nowhere else.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	client := &openAI{serverSettings: settings, api: openai.NewClientWithConfig(config)}
	client.dialect.Store(&dialect{limitField: settings.limitField})
	return client
}

func (c *openAI) Complete(ctx context.Context, req Request) (Reply, error) {
	call, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	response, err := c.negotiate(call, req)
	switch {
	case err == nil:
		return readReply(req, response)
	case ctx.Err() != nil:
		return Reply{}, ctx.Err()
	case call.Err() != nil:
		return Reply{}, fmt.Errorf("%w: %w (%s)", ErrUnavailable, errTimeout, c.timeout)
	default:
		return Reply{}, c.classify(err, response.Header())
	}
}

// negotiate sends the request, and again in another dialect where the server objects to its form.
// Such an objection is not billed.
func (c *openAI) negotiate(ctx context.Context, req Request) (openai.ChatCompletionResponse, error) {
	form, swapped := *c.dialect.Load(), false
	for {
		response, err := c.api.CreateChatCompletion(ctx, c.encode(req, form))
		if err == nil {
			c.dialect.Store(&form)
			return response, nil
		}
		status, message := describe(err)
		switch {
		case overflows(status, message):
			return response, err
		case !swapped && (errors.Is(err, openai.ErrReasoningModelMaxTokensDeprecated) ||
			malformed(status) && strings.Contains(message, form.limitField)):
			form.limitField, swapped = otherLimitField(form.limitField), true
		case !form.noSchema && (malformed(status) || status >= 500 && aboutSchema.MatchString(message)):
			form.noSchema = true
		default:
			return response, err
		}
	}
}

func (c *openAI) encode(req Request, form dialect) openai.ChatCompletionRequest {
	// No temperature is sent: several models refuse any.
	encoded := openai.ChatCompletionRequest{Model: c.model, Messages: []openai.ChatCompletionMessage{
		{Role: openai.ChatMessageRoleSystem, Content: req.System},
		{Role: openai.ChatMessageRoleUser, Content: req.Prompt},
	}}
	if form.limitField == fieldMaxTokens {
		encoded.MaxTokens = req.MaxOutputTokens //nolint:staticcheck // Ollama reads no other field.
	} else {
		encoded.MaxCompletionTokens = req.MaxOutputTokens
	}
	if !form.noSchema {
		encoded.ResponseFormat = &openai.ChatCompletionResponseFormat{
			Type:       openai.ChatCompletionResponseFormatTypeJSONSchema,
			JSONSchema: &openai.ChatCompletionResponseFormatJSONSchema{Name: req.Step, Schema: req.Schema, Strict: true},
		}
	}
	return encoded
}

func otherLimitField(field string) string {
	if field == fieldMaxTokens {
		return fieldMaxCompletionTokens
	}
	return fieldMaxTokens
}

// smallestRealContext keeps a server that reports a token count it never took from being read as
// one that cuts prompts.
const smallestRealContext = 2000

// readReply tells an answer from the things that arrive with status 200 and are none.
func readReply(req Request, response openai.ChatCompletionResponse) (Reply, error) {
	if len(response.Choices) == 0 {
		return Reply{}, fmt.Errorf("%w: the server's reply holds no message", ErrUnavailable)
	}
	choice, sent := response.Choices[0], EstimateTokens(req.System+req.Prompt)
	reply := Reply{Text: choice.Message.Content, Usage: Usage{
		Calls: 1, InputTokens: response.Usage.PromptTokens, OutputTokens: response.Usage.CompletionTokens,
	}}
	if reply.Usage.InputTokens <= 0 || reply.Usage.OutputTokens < 0 {
		reply.Usage.InputTokens, reply.Usage.OutputTokens = sent, EstimateTokens(reply.Text)
	}
	switch read := reply.Usage.InputTokens; {
	case read >= smallestRealContext && read < sent/2:
		return reply, &ContextError{Limit: max(read, MinContextTokens)}
	case choice.Message.Refusal != "":
		return reply, fmt.Errorf("%w: %s", ErrRefused, excerpt(choice.Message.Refusal))
	case choice.FinishReason == openai.FinishReasonContentFilter:
		return reply, fmt.Errorf("%w: the server's content filter stopped it", ErrRefused)
	case choice.FinishReason == openai.FinishReasonLength:
		return reply, ErrTruncated
	}
	return reply, nil
}

var (
	aboutSchema  = regexp.MustCompile(`(?i)response_format|json_schema|grammar`)
	aboutContext = regexp.MustCompile(
		`(?i)context[ _](length|size|window)|exceed_context|prompt is too long|too many (input )?tokens|token count .*exceeds`)
	contextSize = regexp.MustCompile(`(?i)(?:context (?:length|size|window)(?: is| of)?(?: only)? \(?|tokens > )(\d{3,})`)
)

func malformed(status int) bool {
	return status == http.StatusBadRequest || status == http.StatusUnprocessableEntity
}

func overflows(status int, message string) bool {
	return status == http.StatusRequestEntityTooLarge ||
		(malformed(status) || status == http.StatusInternalServerError) && aboutContext.MatchString(message)
}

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
		overflow := &ContextError{}
		if match := contextSize.FindStringSubmatch(message); match != nil {
			overflow.Limit, _ = strconv.Atoi(match[1])
		}
		return overflow
	}
	if c.key != "" {
		message = strings.ReplaceAll(message, c.key, masked)
	}
	message = excerpt(message)
	switch {
	case status == 0:
		return fmt.Errorf("%w: %s", ErrUnavailable, message)
	case status == http.StatusTooManyRequests || status == http.StatusRequestTimeout || status >= 500:
		return throttled{fmt.Errorf("%w: status %d: %s", ErrUnavailable, status, message), retryAfter(header)}
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return fmt.Errorf("%w: status %d: %s; check OPENAI_API_KEY", ErrRejected, status, message)
	case strings.Contains(message, "content_filter"):
		return fmt.Errorf("%w: %s", ErrRefused, message)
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
	runes := []rune(strings.Join(strings.Fields(Mask(text)), " "))
	if len(runes) > most {
		return string(runes[:most]) + "…"
	}
	return string(runes)
}
