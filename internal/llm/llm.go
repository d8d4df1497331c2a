// Package llm asks a language model for JSON that fits a schema, within a budget.
//
// A [Model] is configuration: the server, and where replies and spend are kept. A [Session] is one
// plan's use of it, and [Ask] puts one question through the cache, the caps, the retries and the
// validation.
package llm

import (
	"context"
	"encoding/json"
)

// Client makes one attempt at one chat completion.
type Client interface {
	// Complete reports usage beside an error too, where the server counted the attempt.
	Complete(context.Context, Request) (Reply, error)
}

// Request is a tool-free chat request.
type Request struct {
	// Step names the schema, in letters, digits and underscores.
	Step            string
	System, Prompt  string
	Schema          json.RawMessage
	MaxOutputTokens int

	// afterMisfit is set where the last reply to this question did not fit the schema.
	afterMisfit bool
}

// greatestCost is what the request costs if the reply is as long as it may be.
func (r Request) greatestCost() Usage {
	input := EstimateTokens(r.System + r.PromptWithSchema())
	return Usage{Calls: 1, InputTokens: input, OutputTokens: r.MaxOutputTokens}
}

// Reply is the assistant's message, not yet validated.
type Reply struct {
	Text  string
	Usage Usage
}

// Usage counts what was spent. A reply from the cache counts for nothing.
type Usage struct {
	Calls        int `json:"calls"`
	InputTokens  int `json:"input_tokens"`
	OutputTokens int `json:"output_tokens"`
}

// Tokens is input and output together, which is what caps limit.
func (u Usage) Tokens() int { return u.InputTokens + u.OutputTokens }

// Plus returns the sum of two usages.
func (u Usage) Plus(v Usage) Usage {
	return Usage{u.Calls + v.Calls, u.InputTokens + v.InputTokens, u.OutputTokens + v.OutputTokens}
}

// Cache keeps validated replies under opaque keys of 64 hex digits.
type Cache interface {
	Get(ctx context.Context, key string) (reply []byte, found bool, err error)
	Put(ctx context.Context, key string, reply []byte) error
}

// Meter keeps spend that outlives one plan, such as a day's.
type Meter interface {
	// Reserve sets aside the most that a call can cost, before it is made. Where that would pass
	// a cap, its error wraps [ErrBudget].
	Reserve(ctx context.Context, tokens int) (Settle, error)
}

// Settle replaces a reservation by what the call used. A reservation never settled stays spent.
type Settle func(ctx context.Context, used Usage) error

// Model is a model that can be asked. A nil *Model means that there is none.
type Model struct {
	Name string
	// ContextTokens is the room for one prompt and its reply.
	ContextTokens int
	Client        Client
	// Cache and Meter are optional.
	Cache Cache
	Meter Meter

	// replyTokens is the room for one reply and the thinking before it. Zero means the default.
	replyTokens int
	// effort tells apart the cached replies of one model at several reasoning efforts.
	effort string
}

// With returns a copy of m that uses the given cache and meter. It returns nil for a nil m.
func (m *Model) With(cache Cache, meter Meter) *Model {
	if m == nil {
		return nil
	}
	bound := *m
	bound.Cache, bound.Meter = cache, meter
	return &bound
}

// bytesPerToken is on the low side for source code, so that estimates err towards fitting.
const bytesPerToken = 3.4

// EstimateTokens guesses the size of a text without a tokenizer.
func EstimateTokens(text string) int { return int(float64(len(text))/bytesPerToken) + 1 }
