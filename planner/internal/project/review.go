package project

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/template"

	"github.com/testplan/testplan/internal/llm"
	"github.com/testplan/testplan/internal/planning/catalog"
	"github.com/testplan/testplan/planner/internal/evidence"
	"github.com/testplan/testplan/planner/internal/inventory"
	"github.com/testplan/testplan/templates"
)

// Progress says how far a model got.
type Progress struct {
	// Done counts the subsystems that the model reviewed, of Total.
	Done, Total int
	// Stopped is why it did not review them all.
	Stopped error
}

// Review has a model go over the subsystems, those with the worst gaps first, until its budget ends.
// A question depends on the repository alone, never on another's answer or on what is left to
// spend. So a later run finds the answered ones in the cache, and spends its budget on the rest.
func (a *Analysis) Review(ctx context.Context, session *llm.Session, progress func(step string, done, total int)) Progress {
	asker := asker{session, template.Must(template.ParseFS(templates.Prompts(), "prompts/project_*.tmpl")), llm.Enums{
		"category": catalog.ClaimCategories(), "pitfall": catalog.IDs(a.Catalog.Pitfalls), "technique": catalog.IDs(a.Catalog.Techniques),
		"gap": gapKinds, "aspect": evidence.AspectNames(),
	}}
	order := a.reviewOrder()
	state := Progress{Total: len(order)}
	var left []*inventory.Subsystem
	down := false
	for i, subsystem := range order {
		err := state.Stopped
		if !down {
			progress("asking the model about "+subsystem.Name, i, len(order))
			var reply *subsystemReply
			if reply, err = ask[subsystemReply](ctx, asker, "project_subsystem", a.dossier(subsystem)); err == nil {
				err = a.adopt(subsystem, reply)
			}
		}
		if err != nil {
			left, state.Stopped = append(left, subsystem), err
			// Past the cap, answers in the cache are still free. Past an outage, each try costs a long wait.
			down = ctx.Err() != nil || errors.Is(err, llm.ErrUnavailable) || errors.Is(err, llm.ErrRejected)
			continue
		}
		// The overview comes once the model has proved usable, and before the budget is gone.
		if state.Done++; state.Done == 1 {
			if reply, err := ask[overviewReply](ctx, asker, "project_overview", a.overview()); err == nil {
				a.adoptOverview(reply)
			}
		}
	}
	if state.Done > 0 && len(left) > 0 {
		a.limits = append(a.limits, "Rules alone judged "+codes(left, func(s *inventory.Subsystem) string { return s.Name })+". Draft again for the model to go on from there.")
	}
	return state
}

func (a *Analysis) reviewOrder() []*inventory.Subsystem {
	weights := map[*inventory.Subsystem]int{}
	for _, r := range a.risks {
		weights[r.site.Subsystem] += r.severity() * (1 + int(r.gap))
	}
	order := slices.Clone(a.Survey.Subsystems)
	slices.SortStableFunc(order, func(x, y *inventory.Subsystem) int { return weights[y] - weights[x] })
	return order
}

type asker struct {
	session *llm.Session
	prompts *template.Template
	enums   llm.Enums
}

// ask sends as many of the pieces as fit, and fewer if the server has less room than was thought.
func ask[T any](ctx context.Context, a asker, step string, pieces []string) (*T, error) {
	const mostEvidence, longestReply, leastEvidence, mostShrinks = 14_000, 12_000, 300, 4
	for shrinks := 0; ; shrinks++ {
		room := min(a.session.ContextTokens(), a.session.Budget().Tokens/2)
		reply := min(longestReply, room/3)
		var system, instructions strings.Builder
		size := struct{ Hypotheses int }{min(max(reply/1000, 1), 4)}
		if err := errors.Join(a.prompts.ExecuteTemplate(&system, "project_system.tmpl", size), a.prompts.ExecuteTemplate(&instructions, step+".tmpl", size)); err != nil {
			return nil, err
		}
		room = min(mostEvidence, room-reply-llm.EstimateTokens(system.String()+instructions.String())-llm.SchemaTokens[T](a.enums))
		if room < leastEvidence {
			return nil, fmt.Errorf("%w: the cap, or the model's context, leaves no room for a subsystem's code", llm.ErrBudget)
		}
		var shown strings.Builder
		for _, piece := range pieces {
			if tokens := llm.EstimateTokens(piece); tokens <= room {
				room -= tokens
				shown.WriteString(piece + "\n")
			}
		}
		answer, err := llm.Ask(ctx, a.session, llm.Question[T]{
			Step: step, System: system.String(), Enums: a.enums, MaxOutputTokens: reply,
			Prompt: fmt.Sprintf("# Task: %s\n\n# Evidence\n%s\n# Instructions\n\n%s", step, shown.String(), instructions.String()),
		})
		if _, tooLong := errors.AsType[*llm.ContextError](err); !tooLong || shrinks == mostShrinks {
			return answer, err
		}
	}
}
