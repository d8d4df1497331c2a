package project

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/testplan/testplan/internal/code/quote"
	"github.com/testplan/testplan/internal/llm"
	"github.com/testplan/testplan/internal/planning/dossier"
	"github.com/testplan/testplan/internal/planning/prompt"
	"github.com/testplan/testplan/planner/internal/inventory"
	"github.com/testplan/testplan/planner/internal/model"
	"github.com/testplan/testplan/planner/internal/outline"
)

// Progress says how far a model got.
type Progress struct {
	// Done counts the subsystems that the model reviewed, of Total.
	Done, Total int
	// Stopped is why it did not review them all.
	Stopped error
}

// ReportFunc is told each step as it starts.
type ReportFunc = func(step string, done, total int)

// Review has a model find the claims, and then go over the subsystems until its budget ends.
// A question depends on the repository and those claims alone, never on what is left to
// spend. So a later run finds the answered ones in the cache, and spends its budget on the rest.
func (a *Analysis) Review(ctx context.Context, session *llm.Session, report ReportFunc) Progress {
	report("asking the model what the project promises", 0, 0)
	claims, err := a.ReadClaims(ctx, session)
	if err != nil {
		return Progress{Total: len(a.Inventory.Subsystems), Stopped: err}
	}
	// The rules' claims come back if the model can judge no subsystem.
	byRules, read := *a, *a.Evidence
	read.Claims = claims
	a.Evidence, a.modelJudged = &read, true
	pass := a.newReview(session)
	order := a.reviewOrder()
	state := Progress{Total: len(order)}
	var left []*inventory.Subsystem
	for i, subsystem := range order {
		report("asking the model about "+subsystem.Name, i, len(order))
		err := pass.askAbout(ctx, subsystem)
		if err == nil {
			state.Done++
			// The overview comes once the model has proved usable, and before the budget is gone.
			if state.Done == 1 {
				pass.askForOverview(ctx)
			}
			continue
		}
		left, state.Stopped = append(left, subsystem), err
		// Past the cap, answers in the cache are still free. Past an outage, each try costs a long wait.
		if ctx.Err() != nil || errors.Is(err, llm.ErrUnavailable) || errors.Is(err, llm.ErrRejected) {
			left = append(left, order[i+1:]...)
			break
		}
	}
	if state.Done == 0 {
		*a = byRules
	} else if len(left) > 0 {
		const note = "The model has not judged %s. Draft again for it to go on from there."
		a.limits = append(a.limits, fmt.Sprintf(note, subsystemNames(left)))
	}
	return state
}

// reviewOrder puts first the subsystems that make most promises, or whose names suggest most pitfalls.
func (a *Analysis) reviewOrder() []*inventory.Subsystem {
	weights := map[*inventory.Subsystem]int{}
	for _, s := range a.suspects {
		weights[s.site.Subsystem] += severity(s.pitfall.ClaimCategories)
	}
	for _, claim := range a.Evidence.Claims {
		weights[a.Inventory.SubsystemOf(claim.Source.Path)] += severity(claim.Categories)
	}
	order := slices.Clone(a.Inventory.Subsystems)
	slices.SortStableFunc(order, func(x, y *inventory.Subsystem) int { return weights[y] - weights[x] })
	return order
}

// review is a model's pass over an analysis.
type review struct {
	*Analysis
	asker   *prompt.Asker
	dossier *dossier.Dossier
}

func (a *Analysis) newReview(session *llm.Session) *review {
	enums := model.Enums(a.Catalog)
	enums["standing"] = standings
	enums["gap"] = slices.Delete(slices.Clone(gapKinds), int(unknown), int(unknown)+1)
	return &review{
		Analysis: a, dossier: dossier.New(a.Change),
		asker: &prompt.Asker{Session: session, System: "project_system", Enums: enums, LargeCalls: 2},
	}
}

// The room for each step's evidence and reply.
const (
	evidenceTokens = 14_000
	replyTokens    = 12_000
)

func (a *review) askAbout(ctx context.Context, subsystem *inventory.Subsystem) error {
	reply, _, err := prompt.Ask(ctx, a.asker, prompt.Step[subsystemReply]{
		Name: "project_subsystem", Limits: prompt.Limits{Scenarios: 4},
		Evidence: a.subsystemEvidence(subsystem), EvidenceTokens: evidenceTokens, ReplyTokens: replyTokens,
	})
	if err != nil {
		return err
	}
	a.dossier.GroundNames(ctx, reply.prose())
	return a.adopt(subsystem, reply)
}

// askForOverview leaves the rules' sketch of the system in place where it fails.
func (a *review) askForOverview(ctx context.Context) {
	overview, _, err := prompt.Ask(ctx, a.asker, prompt.Step[model.Overview]{
		Name: "project_overview", Limits: prompt.Limits{Extras: 4},
		Evidence: a.overviewEvidence(), EvidenceTokens: evidenceTokens, ReplyTokens: replyTokens,
	})
	if err != nil {
		return
	}
	said := outline.Outline{Architecture: overview.Architecture, Aspects: overview.OutlineAspects(a.dossier)}
	a.dossier.GroundNames(ctx, said.Prose())
	a.architecture = said.Architecture
	a.aspects = slices.DeleteFunc(said.Aspects, func(aspect outline.Aspect) bool {
		source, found := quote.Verify(a.Head, aspect.Source)
		return !found || source.Quote == ""
	})
}
