package model

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/planning/dossier"
	"github.com/testplan/testplan/internal/planning/prompt"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner/internal/outline"
)

const (
	maxPredictions = 3
	maxWarnings    = 1
)

// refute puts the predicted failures to a reader who has not seen the reasoning behind them. The
// first that stands becomes the warning, and its scenario leads the plan.
func (d *Drafter) refute(ctx context.Context) {
	var predicted []*proposal
	for i := range d.design.Scenarios {
		if s := &d.design.Scenarios[i]; s.OnChange == fails && s.OnBase != fails && s.Harm != minor {
			predicted = append(predicted, s)
		}
	}
	predicted = first(predicted, maxPredictions)
	if len(predicted) == 0 {
		return
	}
	d.progress("trying to refute the predicted failure")
	verdicts, err := d.judge(ctx, predicted)
	if err != nil {
		// The error stays out of the plan, since it may name the operator's server.
		d.caveats = append(d.caveats,
			"The predicted failures got no second reading from the model, so none is raised as a warning.")
		return
	}
	warnings := 0
	for i, s := range predicted {
		v := verdictOn(verdicts, i+1)
		s.revise(v)
		if v.Verdict != stands || warnings == maxWarnings {
			continue
		}
		if chain := d.warningChain(v, s); len(chain) > 0 {
			s.warning = &outline.Warning{Text: v.Reason, Chain: chain}
			warnings++
		}
	}
	slices.SortStableFunc(d.design.Scenarios, func(a, b proposal) int { return cmp.Compare(a.urgency(), b.urgency()) })
}

// urgency is lowest for the scenario to run first.
func (s *proposal) urgency() int {
	switch {
	case s.warning != nil:
		return 0
	case s.OnChange != passes && s.OnBase != fails:
		return 1
	}
	return 2
}

// judge asks for verdicts, and once more with look-ups where nothing stands and something is unsettled.
func (d *Drafter) judge(ctx context.Context, predicted []*proposal) ([]verdict, error) {
	lookedUp := d.dossier.LookUp(ctx, d.design.Lookups)
	answer, err := d.askRefute(ctx, predicted, lookedUp, dossier.MaxLookups)
	if err != nil {
		return nil, err
	}
	has := func(kind string) bool {
		return slices.ContainsFunc(answer.Verdicts, func(v verdict) bool { return v.Verdict == kind })
	}
	if has(stands) || !has(unsettled) || len(answer.Lookups) == 0 {
		return answer.Verdicts, nil
	}
	lookedUp = append(d.dossier.LookUp(ctx, answer.Lookups), lookedUp...)
	if second, err := d.askRefute(ctx, predicted, lookedUp, 0); err == nil {
		answer = second
	}
	return answer.Verdicts, nil
}

func (d *Drafter) askRefute(
	ctx context.Context, predicted []*proposal, lookedUp []dossier.Piece, lookups int,
) (*refutation, error) {
	var text strings.Builder
	var cited []dossier.Cited
	for i, s := range predicted {
		fmt.Fprintf(&text, "Prediction %d: %s\nMechanism: %s (%s)\n", i+1, s.Hypothesis, s.Because, places(s.Where))
		fmt.Fprintf(&text, "Trigger: %s\nWorkload: %s\nFaults: %s\nViolated: %s\nWhy: %s\n",
			s.Trigger, s.Workload, s.Faults, s.Oracle, s.Why)
		cited = append(cited, first(s.Where, maxCitations)...)
	}
	tokens := refuteTokens
	if lookups == 0 {
		// The last round must hold what the first one saw, and what it asked for.
		tokens += refuteTokens / 2
	}
	functions, moreFunctions := dossier.Within(d.dossier.Functions(), refuteTokens/3)
	lookedUp, moreLookedUp := dossier.Within(lookedUp, tokens*2/5)
	tests, _ := dossier.Within(d.diff.Tests, refuteTokens/10)
	answer, _, err := prompt.Ask(ctx, d.asker, prompt.Step[refutation]{
		Name: "refute", Limits: prompt.Limits{Lookups: lookups},
		Evidence: [][]dossier.Piece{
			dossier.Quoted(dossier.SectionPredictions, "", text.String()), d.opening(), functions,
			d.dossier.Around(ctx, d.dossier.Citations(cited)), lookedUp, tests, d.lookedUp, moreLookedUp, moreFunctions,
			d.dossier.Related(),
		},
		EvidenceTokens: tokens + d.diff.CoreTokens,
		ReplyTokens:    replyTokens,
		Check: func(answer *refutation) error {
			if verdictOn(answer.Verdicts, 1).Verdict == "" {
				return fmt.Errorf("it needs a verdict on each prediction, numbered from 1 to %d", len(predicted))
			}
			return nil
		},
	})
	return answer, err
}

func verdictOn(verdicts []verdict, prediction int) verdict {
	if i := slices.IndexFunc(verdicts, func(v verdict) bool { return v.Prediction == prediction }); i >= 0 {
		return verdicts[i]
	}
	return verdict{}
}

// revise makes a scenario's expectation agree with the second reading.
func (s *proposal) revise(v verdict) {
	switch v.Verdict {
	case "", stands:
		return
	case refuted:
		s.OnChange = passes
	case preexisting:
		s.OnBase = fails
	case unsettled:
		s.OnChange = unknown
	}
	s.Why = cmp.Or(v.Reason, s.Why)
}

// warningChain returns the links of a verdict's chain whose words are in the repository. It returns
// nothing for a chain that is mostly invented, or that cannot be tied to a changed file.
func (d *Drafter) warningChain(v verdict, s *proposal) []plan.Citation {
	inChange := func(c plan.Citation) bool {
		isCited := func(f diffscope.File) bool { return f.Path == c.Path || f.OldPath == c.Path }
		return slices.ContainsFunc(d.Change.Scope.Files, isCited)
	}
	given := first(v.Chain, maxCitations)
	chain := d.dossier.Quotations(given)
	if len(chain) == 0 || 2*len(chain) < len(given) || strings.TrimSpace(v.Reason) == "" {
		return nil
	}
	if slices.ContainsFunc(chain, inChange) {
		return chain
	}
	where := d.dossier.Quotations(first(s.Where, maxCitations))
	if i := slices.IndexFunc(where, inChange); i >= 0 {
		return slices.Insert(chain, 0, where[i])
	}
	return nil
}
