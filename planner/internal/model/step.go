package model

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"text/template"

	"github.com/testplan/testplan/internal/llm"
	"github.com/testplan/testplan/internal/planning/catalog"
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
	// Thinking bounds the words of free reasoning. It is 0 where there is room enough.
	Thinking int
}

// within asks for no more than fits in a short reply, since one that is cut off is lost whole.
func (l limits) within(replyTokens int) limits {
	const ample, tokensEachScenario = 4_000, 900
	if replyTokens < ample {
		l.Scenarios = min(l.Scenarios, max(replyTokens/tokensEachScenario-1, 1))
		l.Words, l.Extras, l.Lookups = min(l.Words, 100), min(l.Extras, 1), min(l.Lookups, 3)
		l.Thinking = replyTokens / 10
	}
	return l
}

// asker puts steps to a model. It is safe for concurrent use.
type asker struct {
	session *llm.Session
	prompts *template.Template
	enums   llm.Enums
}

const (
	// mainSteps is how many large calls a plan's tokens must last for.
	mainSteps = 3
	// leastEvidence is the room below which a model would be guessing.
	leastEvidence = 300
	maxShrinks    = 4
)

func newAsker(session *llm.Session, c *catalog.Catalog) *asker {
	return &asker{
		session: session,
		prompts: template.Must(template.ParseFS(templates.Prompts(), "prompts/*.tmpl")),
		enums:   enums(c),
	}
}

// room is the tokens for one call: the model's context, or less under a tight cap.
func (a *asker) room() int {
	return min(a.session.ContextTokens(), a.session.Budget().Tokens/mainSteps)
}

// ask packs a step's evidence into the room that there is, and packs again if the server has less.
func ask[T any](ctx context.Context, a *asker, s step[T]) (*T, dossier.Packed, error) {
	for shrinks := 0; ; shrinks++ {
		room := a.room()
		reply := min(s.replyTokens, room/4)
		size := s.limits.within(reply)
		system, systemErr := a.render("system", size)
		instructions, err := a.render(s.name, size)
		if err := errors.Join(systemErr, err); err != nil {
			return nil, dossier.Packed{}, err
		}
		room -= reply + llm.EstimateTokens(system+instructions) + llm.SchemaTokens[T](a.enums)
		if room < leastEvidence {
			return nil, dossier.Packed{}, a.tooSmall()
		}
		packed := dossier.Pack(min(room, s.evidenceTokens), s.evidence...)
		answer, err := llm.Ask(ctx, a.session, llm.Question[T]{
			Step: s.name, System: system, Enums: a.enums, MaxOutputTokens: reply, Check: s.check,
			Prompt: fmt.Sprintf("# Task: %s\n\n# Evidence\n%s\n# Instructions\n\n%s", s.name, packed.Text, instructions),
		})
		if _, tooLong := errors.AsType[*llm.ContextError](err); !tooLong || shrinks == maxShrinks {
			return answer, packed, err
		}
	}
}

func (a *asker) tooSmall() error {
	if a.room() < a.session.ContextTokens() {
		return fmt.Errorf("%w: %d tokens are too few for a plan", llm.ErrBudget, a.session.Budget().Tokens)
	}
	return fmt.Errorf("the model's context is too small for a plan: it needs at least %d tokens", llm.MinContextTokens)
}

func (a *asker) render(name string, l limits) (string, error) {
	var text strings.Builder
	err := a.prompts.ExecuteTemplate(&text, name+".tmpl", l)
	return strings.TrimSpace(text.String()), err
}
