package llm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/bits"
	"strings"
	"sync/atomic"
	"time"

	"github.com/sashabaranov/go-openai"
)

type serverSettings struct {
	model, baseURL, key, limitField string
	timeout                         time.Duration
	// effort is empty for the model's own default.
	effort string
}

// openAI speaks the chat completions protocol, and remembers the dialect that last worked.
type openAI struct {
	serverSettings
	api     *openai.Client
	dialect atomic.Pointer[dialect]
}

func newOpenAI(settings serverSettings) *openAI {
	config := openai.DefaultConfig(settings.key)
	config.BaseURL, config.HTTPClient = settings.baseURL, newTransport()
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
	case describe(err).ranOutOfRoom():
		// The server gives no count, and the model has used all that it was allowed.
		return Reply{Usage: req.greatestCost()}, errNoRoomToThink
	default:
		return Reply{}, c.classify(describe(err), response.Header())
	}
}

// negotiate sends the request, and again in another dialect where the server objects to its form.
// Such an objection is not billed.
func (c *openAI) negotiate(ctx context.Context, req Request) (openai.ChatCompletionResponse, error) {
	form := &negotiation{dialect: *c.dialect.Load(), step: req.Step}
	form.ignoresSchemas = form.ignoresSchemas || req.afterMisfit
	for {
		call := context.WithValue(ctx, extraFields{}, c.privacyFields(form))
		response, err := c.api.CreateChatCompletion(call, c.encode(req, form))
		if err == nil {
			c.dialect.Store(&form.dialect)
			return response, nil
		}
		if !form.concede(err) {
			return response, err
		}
	}
}

// privacyFields ask the provider not to keep the prompt.
func (c *openAI) privacyFields(form *negotiation) fields {
	extra := fields{}
	if form.sendsStore() {
		extra["store"] = json.RawMessage(`false`)
	}
	if strings.HasPrefix(c.baseURL, "https://openrouter.ai/") {
		extra["provider"] = json.RawMessage(`{"data_collection":"deny"}`)
	}
	return extra
}

func (c *openAI) encode(req Request, form *negotiation) openai.ChatCompletionRequest {
	if form.ignoresSchemas || !form.sendsSchema() {
		req.Prompt = req.PromptWithSchema()
	}
	// No temperature is sent: several models refuse any.
	encoded := openai.ChatCompletionRequest{
		Model: c.model, ReasoningEffort: c.effort,
		Messages: []openai.ChatCompletionMessage{
			{Role: openai.ChatMessageRoleSystem, Content: req.System},
			{Role: openai.ChatMessageRoleUser, Content: req.Prompt},
		},
	}
	if form.longestReply > 0 {
		req.MaxOutputTokens = min(req.MaxOutputTokens, form.longestReply)
	}
	if form.limitField == fieldMaxTokens {
		encoded.MaxTokens = req.MaxOutputTokens //nolint:staticcheck // Ollama reads no other field.
	} else {
		encoded.MaxCompletionTokens = req.MaxOutputTokens
	}
	if form.sendsSchema() {
		encoded.ResponseFormat = &openai.ChatCompletionResponseFormat{
			Type: openai.ChatCompletionResponseFormatTypeJSONSchema,
			JSONSchema: &openai.ChatCompletionResponseFormatJSONSchema{
				Name: req.Step, Schema: req.Schema, Strict: true,
			},
		}
	}
	return encoded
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

// isHalfAContext recognises a prompt that Ollama has cut: it keeps half the context and two tokens.
func isHalfAContext(tokens int) bool {
	return tokens >= smallestRealContext && bits.OnesCount(uint(tokens-2)) == 1
}

// readReply tells an answer from the things that arrive with status 200 and are none.
func readReply(req Request, response openai.ChatCompletionResponse) (Reply, error) {
	if len(response.Choices) == 0 {
		return Reply{}, fmt.Errorf("%w: the server's reply holds no message", ErrUnavailable)
	}
	choice, sent := response.Choices[0], EstimateTokens(req.System+req.Prompt)
	reply := Reply{Text: choice.Message.Content, Usage: Usage{
		Calls: 1, InputTokens: response.Usage.PromptTokens,
		// Gemini counts thinking in the total alone, and bills it as output.
		OutputTokens: max(response.Usage.CompletionTokens, response.Usage.TotalTokens-response.Usage.PromptTokens),
	}}
	if reply.Usage.InputTokens <= 0 || reply.Usage.OutputTokens < 0 {
		reply.Usage.InputTokens, reply.Usage.OutputTokens = sent, EstimateTokens(reply.Text)
	}
	switch read := reply.Usage.InputTokens; {
	case choice.FinishReason == "error":
		return reply, fmt.Errorf("%w: the provider failed in the middle of its reply", ErrUnavailable)
	case isHalfAContext(read) && read < sent*3/4:
		return reply, &ContextError{Limit: 2 * (read - 2)}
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
	case choice.FinishReason == openai.FinishReasonLength && strings.TrimSpace(reply.Text) == "":
		return reply, errNoRoomToThink
	case choice.FinishReason == openai.FinishReasonLength:
		return reply, ErrTruncated
	}
	return reply, nil
}
