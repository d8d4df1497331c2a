package llm

import (
	"context"
	"errors"
	"fmt"
	"math/bits"
	"net/http"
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
	// longestReply is the most tokens that the model will be asked for, or 0 for any number.
	longestReply int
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
		CheckRedirect: func(*http.Request, []*http.Request) error { return errRedirected },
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
	case errors.Is(err, errRedirected):
		return Reply{}, errRedirected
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
		switch longest := numberIn(message, replySize); {
		case overflows(status, message) || filtered(message):
			return response, err
		case form.longestReply == 0 && malformed(status) && longest > 0:
			form.longestReply = longest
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
	if form.longestReply > 0 {
		req.MaxOutputTokens = min(req.MaxOutputTokens, form.longestReply)
	}
	if form.limitField == fieldMaxTokens {
		encoded.MaxTokens = req.MaxOutputTokens //nolint:staticcheck // Ollama reads no other field.
	} else {
		encoded.MaxCompletionTokens = req.MaxOutputTokens
	}
	if !form.noSchema {
		encoded.ResponseFormat = &openai.ChatCompletionResponseFormat{
			Type: openai.ChatCompletionResponseFormatTypeJSONSchema,
			JSONSchema: &openai.ChatCompletionResponseFormatJSONSchema{
				Name: req.Step, Schema: req.Schema, Strict: true,
			},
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

// fillsContext reports whether a count of tokens is a power of two or just short of one, as the
// size of a local server's context is.
func fillsContext(tokens int) bool {
	const slack = 4
	return tokens >= smallestRealContext && 1<<bits.Len(uint(tokens-1))-tokens <= slack
}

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
	case read >= smallestRealContext && read < sent/2, fillsContext(read) && read < sent*3/4:
		// The server cut the prompt in silence, so the model did not see the evidence.
		return reply, &ContextError{Limit: max(read, MinContextTokens)}
	case choice.Message.Refusal != "":
		return reply, fmt.Errorf("%w: %s", ErrRefused, excerpt(choice.Message.Refusal))
	case choice.FinishReason == openai.FinishReasonContentFilter:
		return reply, errFiltered
	case choice.FinishReason == openai.FinishReasonLength &&
		reply.Usage.OutputTokens < req.MaxOutputTokens && fillsContext(reply.Usage.Tokens()):
		return reply, &ContextError{Limit: reply.Usage.Tokens()}
	case choice.FinishReason == openai.FinishReasonLength:
		return reply, ErrTruncated
	}
	return reply, nil
}
