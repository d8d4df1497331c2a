// Package prompt is the one way to ask a model about a repository. It joins a step's instructions,
// which are in templates/prompts, with as much of its evidence as the model has room for.
package prompt

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"text/template"

	"github.com/testplan/testplan/internal/llm"
	"github.com/testplan/testplan/internal/planning/dossier"
	"github.com/testplan/testplan/templates"
)

// Asker puts steps to a model. It is safe for concurrent use.
type Asker struct {
	Session *llm.Session
	// System names the template of the system prompt.
	System string
	Enums  llm.Enums
	// LargeCalls is how many large calls the session's tokens must last for.
	LargeCalls int
}

// Step is one question, whose reply is a T.
type Step[T any] struct {
	// Name is that of the template with the instructions, which is given Limits.
	Name   string
	Limits Limits
	// Opening is what earlier steps saw, in the order in which they saw it. Where the model has room,
	// each step's prompt therefore starts with the same text, which a provider can cache.
	Opening []Layer
	// Evidence is the step's own. It is in order of rank, and is packed into at most EvidenceTokens.
	Evidence       [][]dossier.Piece
	EvidenceTokens int
	ReplyTokens    int
	// Check, if set, rejects a reply that fits the schema and is of no use. The model is shown its error.
	Check func(*T) error
}

// Layer is evidence, in order of rank, that is packed into at most Tokens.
type Layer struct {
	Pieces []dossier.Piece
	Tokens int
}

// pack shares out too little room in proportion to what each layer would use.
func pack(room int, layers []Layer) dossier.Packed {
	wanted := func(layer Layer) int { return min(layer.Tokens, dossier.Tokens(layer.Pieces)*5/4+leastEvidence) }
	total := 0
	for _, layer := range layers {
		total += wanted(layer)
	}
	var packed dossier.Packed
	for _, layer := range layers {
		packed = packed.Then(wanted(layer)*min(room, total)/max(total, 1), layer.Pieces)
	}
	return packed
}

// Limits is what the instructions say of a reply's size and of the choices that it has.
type Limits struct {
	// Words bounds each of the Scenarios, and Extras each of the reply's lesser lists.
	Scenarios, Words, Extras, Lookups int
	// AskAgain lets a reply hold nothing but look-ups.
	AllowLighter, AskAgain bool
	// HasPlan says that the change has a plan already, and HasMerged that merged plans are about its code.
	HasPlan, HasMerged bool
	// Thinking bounds the words of free reasoning. It is 0 where there is room enough, and where it is
	// set the instructions are brief too.
	Thinking int
	// Language is the id of the language that the reply's code is in.
	Language string
}

// within asks for no more than fits in a short reply, since one that is cut off is lost whole.
func (l Limits) within(replyTokens int) Limits {
	const ample, tokensEachScenario = 4_000, 900
	if replyTokens < ample {
		l.Scenarios = min(l.Scenarios, max(replyTokens/tokensEachScenario-1, 1))
		l.Words, l.Extras, l.Lookups = min(l.Words, 100), min(l.Extras, 1), min(l.Lookups, 3)
		l.Thinking = replyTokens / 10
	}
	return l
}

const (
	// leastEvidence is the room below which a model would be guessing.
	leastEvidence = 300
	maxShrinks    = 4
)

// Ask packs a step's evidence into the room that there is, and packs again if the server has less.
// Beside the reply it returns what the model was shown.
func Ask[T any](ctx context.Context, a *Asker, step Step[T]) (*T, dossier.Packed, error) {
	for shrinks := 0; ; shrinks++ {
		room := a.room()
		reply := min(step.ReplyTokens, room/4)
		limits := step.Limits.within(reply)
		system, systemErr := render(a.System, limits)
		instructions, err := render(step.Name, limits)
		if err := errors.Join(systemErr, err); err != nil {
			return nil, dossier.Packed{}, err
		}
		room -= reply + llm.EstimateTokens(system+instructions) + llm.SchemaTokens[T](a.Enums)
		if room < leastEvidence {
			return nil, dossier.Packed{}, a.tooSmall()
		}
		own := Layer{slices.Concat(step.Evidence...), step.EvidenceTokens}
		packed := pack(room, append(slices.Clone(step.Opening), own))
		text := fmt.Sprintf("# Evidence\n%s\n# Instructions\n\nTask: %s\n\n%s", packed.Text, step.Name, instructions)
		answer, err := llm.Ask(ctx, a.Session, llm.Question[T]{
			Step: step.Name, System: system, Prompt: text, Enums: a.Enums, MaxOutputTokens: reply, Check: step.Check,
		})
		if !errors.Is(err, llm.ErrContextTooSmall) || shrinks == maxShrinks {
			return answer, packed, err
		}
	}
}

// room is the tokens for one call: the model's context, or less under a tight cap.
func (a *Asker) room() int {
	return min(a.Session.ContextTokens(), a.Session.Budget().Tokens/max(a.LargeCalls, 1))
}

func (a *Asker) tooSmall() error {
	if a.room() < a.Session.ContextTokens() {
		return fmt.Errorf("%w: %d tokens are too few for a plan", llm.ErrBudget, a.Session.Budget().Tokens)
	}
	return fmt.Errorf("%w for a plan: it needs at least %d tokens", llm.ErrContextTooSmall, llm.MinContextTokens)
}

var prompts = sync.OnceValue(func() *template.Template {
	return template.Must(template.ParseFS(templates.Prompts(), "prompts/*.tmpl"))
})

func render(name string, limits Limits) (string, error) {
	var text strings.Builder
	err := prompts().ExecuteTemplate(&text, name+".tmpl", limits)
	return strings.TrimSpace(text.String()), err
}
