package model

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"text/template"

	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/llm"
	"github.com/testplan/testplan/planner/internal/dossier"
	"github.com/testplan/testplan/templates"
)

// step is one schema-bound question, whose reply is a T. It knows nothing of changes, so that any
// drafter can be built from steps.
type step[T any] struct {
	// name is that of the template with the instructions, which is given limits.
	name   string
	limits limits
	// evidence is in order of rank, and is packed into at most evidenceTokens.
	evidence       [][]dossier.Piece
	evidenceTokens int
	replyTokens    int
	check          func(*T) error
}

// limits is what the instructions say of a reply's size and of the choices that it has.
type limits struct {
	Scenarios, Words, Extras, Lookups int
	AllowLighter                      bool
}

// asker puts steps to a model. It is safe for concurrent use.
type asker struct {
	session *llm.Session
	prompts *template.Template
	enums   llm.Enums
	// window is the room for a prompt and its reply. It shrinks when the server says that it must.
	window atomic.Int64
}

const (
	// mainSteps is how many large calls a plan's tokens must last for.
	mainSteps = 3
	// leastEvidence is the room below which a model would be guessing.
	leastEvidence = 300
	maxShrinks    = 4
)

func newAsker(session *llm.Session, c *catalog.Catalog) *asker {
	a := &asker{
		session: session,
		prompts: template.Must(template.ParseFS(templates.Prompts(), "prompts/*.tmpl")),
		enums:   enums(c),
	}
	a.window.Store(int64(session.ContextTokens()))
	return a
}

// ask packs a step's evidence into the room that there is, and packs again if the server has less.
func ask[T any](ctx context.Context, a *asker, s step[T]) (*T, dossier.Packed, error) {
	system, systemErr := a.render("system", s.limits)
	instructions, err := a.render(s.name, s.limits)
	if err := errors.Join(systemErr, err); err != nil {
		return nil, dossier.Packed{}, err
	}
	fixed := llm.EstimateTokens(system+instructions) + llm.SchemaTokens[T](a.enums)
	for shrinks := 0; ; shrinks++ {
		window := int(a.window.Load())
		share := min(window, a.session.Budget().Tokens/mainSteps)
		reply := min(s.replyTokens, share/4)
		room := min(s.evidenceTokens, share-fixed-reply)
		if room < leastEvidence {
			return nil, dossier.Packed{}, a.tooSmall(window, share)
		}
		packed := dossier.Pack(room, s.evidence...)
		answer, err := llm.Ask(ctx, a.session, llm.Question[T]{
			Step: s.name, System: system, Enums: a.enums, MaxOutputTokens: reply, Check: s.check,
			Prompt: fmt.Sprintf("# Task: %s\n\n# Evidence\n%s\n# Instructions\n\n%s", s.name, packed.Text, instructions),
		})
		overflow, tooLong := errors.AsType[*llm.ContextError](err)
		if !tooLong || shrinks == maxShrinks {
			return answer, packed, err
		}
		a.shrink(fixed+llm.EstimateTokens(packed.Text)+reply, overflow.Limit)
	}
}

func (a *asker) tooSmall(window, share int) error {
	if share < window {
		return fmt.Errorf("%w: %d tokens are too few for a plan", llm.ErrBudget, a.session.Budget().Tokens)
	}
	return fmt.Errorf("the model's context is too small for a plan: it needs at least %d tokens", llm.MinContextTokens)
}

// shrink lowers the window after a request of an estimated size was too long.
func (a *asker) shrink(estimate, limit int) {
	smaller := max(estimate/2, min(estimate*4/5, llm.MinContextTokens))
	if limit > 0 {
		// Where the request should have fitted, this model's tokens are shorter than estimated.
		smaller = min(limit, estimate*4/5)
	}
	for {
		window := a.window.Load()
		if int64(smaller) >= window || a.window.CompareAndSwap(window, int64(smaller)) {
			return
		}
	}
}

func (a *asker) render(name string, l limits) (string, error) {
	var text strings.Builder
	err := a.prompts.ExecuteTemplate(&text, name+".tmpl", l)
	return strings.TrimSpace(text.String()), err
}
