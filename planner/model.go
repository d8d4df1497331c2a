package planner

import (
	"context"
	"encoding/json"

	"github.com/testplan/testplan/internal/llm"
)

type (
	// Model is a language model that can draft. It is safe for concurrent use.
	Model = llm.Model
	// Budget caps the Calls and the Tokens of one draft. A zero field keeps its default, and none can raise it.
	Budget = llm.Budget
	// Usage counts the Calls, InputTokens and OutputTokens that were spent.
	Usage = llm.Usage
)

// Why a model could not be used. Result.Fallback and Result.Unfinished wrap these, and a Completer may too.
var (
	// ErrModelUnavailable is an outage, a rate limit or a timeout. The call is tried up to three times.
	ErrModelUnavailable = llm.ErrUnavailable
	// ErrModelRejected is a request that will never be taken, such as one with a wrong key.
	ErrModelRejected = llm.ErrRejected
	// ErrModelRefused is a model that declined to answer.
	ErrModelRefused = llm.ErrRefused
	// ErrModelTruncated is a reply that was cut off. The model is asked once more, for a shorter one.
	ErrModelTruncated = llm.ErrTruncated
	// ErrModelBadReply is a reply that fits no schema, or a draft that fails the self-check.
	ErrModelBadReply = llm.ErrBadReply
	// ErrModelContext is a prompt that is too long for the model. It is tried again with less evidence.
	ErrModelContext = llm.ErrContextTooSmall
	// ErrModelBudget is a cap on calls or tokens that was reached.
	ErrModelBudget = llm.ErrBudget
)

// Completer is what a program supplies to draft with a model of its own. Draft validates the replies,
// retries, and keeps to the budget.
type Completer interface {
	// Complete makes one attempt at one prompt. It is called from several goroutines at once.
	Complete(ctx context.Context, prompt Prompt) (Completion, error)
}

// Prompt is one request to a model. Secrets in it are masked.
type Prompt struct {
	// Step names the question, such as "investigate". The steps and their schemas may change between releases.
	Step string
	// System and User are the two messages.
	System, User string
	// Schema is the JSON Schema of the reply, for a model that can be held to one. User states it too.
	Schema json.RawMessage
	// MaxOutputTokens includes a model's hidden reasoning.
	MaxOutputTokens int
}

// Completion is a model's reply.
type Completion struct {
	// Text holds a JSON object. Prose or a code fence around it does no harm.
	Text string
	// InputTokens and OutputTokens count against the budget. Where both are zero they are estimated.
	InputTokens, OutputTokens int
}

// NewModel returns a model that answers through completer. A plan's author line gives the name.
// contextTokens is the room for one prompt and its reply, and zero means 128,000.
func NewModel(name string, contextTokens int, completer Completer) *Model {
	return &Model{Name: name, ContextTokens: contextTokens, Client: completerClient{completer}}
}

// ModelFromEnv returns the OpenAI-compatible model that the testplan command would use, given
// os.Getenv. It returns nil where TESTPLAN_MODEL is unset, and makes no request.
func ModelFromEnv(getenv func(string) string) (*Model, error) { return llm.FromEnv(getenv) }

type completerClient struct{ completer Completer }

func (c completerClient) Complete(ctx context.Context, request llm.Request) (llm.Reply, error) {
	completion, err := c.completer.Complete(ctx, Prompt{
		Step: request.Step, System: request.System, User: request.PromptWithSchema(),
		Schema: request.Schema, MaxOutputTokens: request.MaxOutputTokens,
	})
	used := Usage{InputTokens: completion.InputTokens, OutputTokens: completion.OutputTokens}
	if err == nil && used.Tokens() == 0 {
		used.InputTokens = llm.EstimateTokens(request.System + request.Prompt)
		used.OutputTokens = llm.EstimateTokens(completion.Text)
	}
	return llm.Reply{Text: completion.Text, Usage: used}, err
}
