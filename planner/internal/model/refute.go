package model

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/planner/internal/dossier"
)

const maxPredictions = 3

// refute puts the predicted failures to a reader who has not seen the reasoning behind them. The
// first that stands becomes the warning, and its scenario leads the plan.
func (d *Drafter) refute(ctx context.Context) {
	var predicted []*scenario
	for i := range d.design.Scenarios {
		if s := &d.design.Scenarios[i]; s.OnChange == fails && s.OnBase != fails && s.Harm != minor {
			predicted = append(predicted, s)
		}
	}
	if predicted = first(predicted, maxPredictions); len(predicted) == 0 {
		return
	}
	d.progress("trying to refute the predicted failure")
	verdicts, err := d.judge(ctx, predicted)
	if err != nil {
		d.caveats = append(d.caveats, fmt.Sprintf("The predicted failures got no second reading, so none is raised as a warning: %v.", err))
		return
	}
	var leader *scenario
	for i, s := range predicted {
		v := verdictOn(verdicts, i+1)
		s.revise(v)
		if v.Verdict == stands && leader == nil && d.anchor(&v, s) {
			leader, d.warning = s, &v
		}
	}
	for i := range d.design.Scenarios {
		if &d.design.Scenarios[i] == leader {
			lead := *leader
			d.design.Scenarios = slices.Insert(slices.Delete(d.design.Scenarios, i, i+1), 0, lead)
			break
		}
	}
}

// judge asks for verdicts, and once more with look-ups where nothing stands and something is unsettled.
func (d *Drafter) judge(ctx context.Context, predicted []*scenario) ([]verdict, error) {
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

func (d *Drafter) askRefute(ctx context.Context, predicted []*scenario, lookedUp []dossier.Piece, lookups int) (*refutation, error) {
	var text strings.Builder
	var cited []citation
	for i, s := range predicted {
		fmt.Fprintf(&text, "Prediction %d: %s\nMechanism: %s (%s)\nTrigger: %s\nWorkload: %s\nFaults: %s\nViolated: %s\nWhy: %s\n",
			i+1, s.Hypothesis, s.Because, places(s.Where), s.Trigger, s.Workload, s.Faults, s.Oracle, s.Why)
		cited = append(cited, first(s.Where, maxCitations)...)
	}
	tokens := refuteTokens
	if lookups == 0 {
		// The last round must hold what the first one saw, and what it asked for.
		tokens += refuteTokens / 2
	}
	functions, moreFunctions := within(d.dossier.Functions(), refuteTokens/3)
	lookedUp, moreLookedUp := within(lookedUp, tokens*2/5)
	tests, _ := within(d.diff.Tests, refuteTokens/10)
	answer, _, err := ask(ctx, d.asker, step[refutation]{
		name: "refute", limits: limits{Lookups: lookups},
		evidence: [][]dossier.Piece{
			dossier.Quoted(dossier.SectionPredictions, "", text.String()), d.opening(), functions,
			d.dossier.Around(ctx, d.citations(cited)), lookedUp, tests, d.lookedUp, moreLookedUp, moreFunctions,
			d.dossier.Related(),
		},
		evidenceTokens: tokens + d.diff.CoreTokens,
		replyTokens:    replyTokens,
		check: func(answer *refutation) error {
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
func (s *scenario) revise(v verdict) {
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
	s.Why = v.Reason
}

// anchor keeps the links of a chain that are in the repository, and reports whether they make a
// warning: one about this change has a link in a changed file.
func (d *Drafter) anchor(v *verdict, s *scenario) bool {
	inChange := func(c citation) bool {
		path := d.citation(c).Path
		return slices.ContainsFunc(d.Scope.Files, func(f diffscope.File) bool { return f.Path == path || f.OldPath == path })
	}
	isFalse := func(c citation) bool { return !d.holds(c) }
	v.Chain = first(slices.DeleteFunc(v.Chain, isFalse), maxCitations)
	if len(v.Chain) == 0 || strings.TrimSpace(v.Reason) == "" {
		return false
	}
	if !slices.ContainsFunc(v.Chain, inChange) {
		i := slices.IndexFunc(s.Where, func(c citation) bool { return inChange(c) && d.holds(c) })
		if i < 0 {
			return false
		}
		v.Chain = slices.Insert(v.Chain, 0, s.Where[i])
	}
	return true
}
