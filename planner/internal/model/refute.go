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

const noSecondReading = "Some predicted failures got no second reading from the model, so they are not warnings."

// refute puts every predicted serious failure to a reader who has not seen the first step's analysis.
// Each that stands becomes a warning, and its scenario leads the plan.
func (d *Drafter) refute(ctx context.Context) {
	var predicted []*proposal
	var cited []dossier.Cited
	for i := range d.design.Scenarios {
		if s := &d.design.Scenarios[i]; s.needsRefuting() {
			predicted, cited = append(predicted, s), append(cited, first(s.Where, maxCitations)...)
		}
	}
	if len(predicted) > 0 {
		d.progress("trying to refute the predicted failures")
		d.lookUp(ctx, d.design.Lookups, d.dossier.Around(ctx, d.dossier.Citations(cited))...)
		d.judge(ctx, predicted)
	}
	slices.SortStableFunc(d.design.Scenarios, func(a, b proposal) int { return cmp.Compare(a.urgency(), b.urgency()) })
}

// needsRefuting also holds where the outcome is unknown, or the base is thought to fail too. Either is
// a guess, and the second reader has the code that was missing.
func (s *proposal) needsRefuting() bool {
	return s.OnChange != passes && s.Harm != minor && !s.restored && s.warning == nil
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

// judge gets a verdict on each prediction, and asks again about those that a look-up could settle.
func (d *Drafter) judge(ctx context.Context, open []*proposal) {
	var upheld []string
	for round := 1; len(open) > 0; round++ {
		mayAsk := d.mayAskAgain(round, 0)
		answer, err := d.askRefute(ctx, open, upheld, mayAsk)
		if err != nil {
			// The error stays out of the plan, since it may name the operator's server.
			d.caveats = append(d.caveats, noSecondReading)
			return
		}
		// Nothing has tried to refute this, so it is no warning.
		for _, defect := range first(answer.Noticed, 1) {
			d.design.Questions = append(d.design.Questions, "Suspected, with no scenario yet: "+defect)
		}
		var unsure []*proposal
		for i, s := range open {
			v := verdictOn(answer.Verdicts, i+1)
			if v.Verdict == unsettled && mayAsk && len(answer.Lookups) > 0 {
				s.Why, unsure = cmp.Or(v.Reason, s.Why), append(unsure, s)
				continue
			}
			s.revise(v)
			if chain := d.warningChain(v, s); len(chain) > 0 {
				s.warning, upheld = &outline.Warning{Text: v.Reason, Chain: chain}, append(upheld, v.Reason)
			}
		}
		open = unsure
		if len(open) > 0 {
			d.lookUp(ctx, answer.Lookups)
		}
	}
}

func (d *Drafter) askRefute(ctx context.Context, open []*proposal, upheld []string, mayAsk bool) (*refutation, error) {
	var text strings.Builder
	for _, warning := range upheld {
		fmt.Fprintf(&text, "Upheld already: %s\n", warning)
	}
	for i, s := range open {
		fmt.Fprintf(&text, "Prediction %d: %s\nMechanism: %s (%s)\n", i+1, s.Hypothesis, s.Because, places(s.Where))
		fmt.Fprintf(&text, "Workload: %s\nFaults: %s\nViolated: %s\nWhy: %s\n", s.Workload, s.Faults, s.Oracle, s.Why)
	}
	answer, _, err := ask(ctx, d, prompt.Step[refutation]{
		Name: "refute", Limits: prompt.Limits{Lookups: maxLookups, AskAgain: mayAsk},
		Evidence:       [][]dossier.Piece{dossier.Quoted(dossier.SectionPredictions, "", text.String())},
		EvidenceTokens: notesTokens,
		Check: func(answer *refutation) error {
			for i := range open {
				if verdictOn(answer.Verdicts, i+1).Verdict == "" {
					return fmt.Errorf("it needs a verdict on each prediction, numbered from 1 to %d", len(open))
				}
			}
			return nil
		},
	})
	return answer, err
}

func places(cited []dossier.Cited) string {
	list := make([]string, len(cited))
	for i, c := range cited {
		list[i] = c.At
	}
	return strings.Join(list, ", ")
}

func verdictOn(verdicts []verdict, prediction int) verdict {
	if i := slices.IndexFunc(verdicts, func(v verdict) bool { return v.Prediction == prediction }); i >= 0 {
		return verdicts[i]
	}
	return verdict{}
}

// revise makes a scenario agree with the second reading.
func (s *proposal) revise(v verdict) {
	for _, c := range first(v.Corrected, 1) {
		s.Because = cmp.Or(c.Because, s.Because)
		s.Trigger, s.Workload = cmp.Or(c.Trigger, s.Trigger), cmp.Or(c.Workload, s.Workload)
		s.Faults, s.Oracle = cmp.Or(c.Faults, s.Faults), cmp.Or(c.Oracle, s.Oracle)
	}
	predicted := [2]string{s.OnChange, s.OnBase}
	switch v.Verdict {
	case stands:
		s.OnChange = fails
		if s.OnBase == fails {
			s.OnBase = unknown
		}
	case refuted:
		s.OnChange = passes
	case preexisting, unfixed:
		s.OnChange, s.OnBase = fails, fails
	case unsettled:
		s.OnChange = unknown
	}
	// A warning gives its reason at the top of the plan, so a scenario that foresaw it need not repeat that.
	if !v.warns() || predicted != [2]string{s.OnChange, s.OnBase} {
		s.Why = strings.TrimSpace(excuses[v.Verdict] + " " + cmp.Or(v.Reason, s.Why))
	}
}

// excuses tell a reader why a scenario that is expected to fail has no warning.
var excuses = map[string]string{
	intended: "This is no warning, since the change means it.",
	misuse:   "This is no warning, since it takes a misuse.",
	minor:    "This is no warning, since the harm is minor.",
	repeated: "Another warning has the same cause.",
}

func (v verdict) warns() bool { return v.Verdict == stands || v.Verdict == unfixed }

// warningChain returns the links of a verdict's chain whose words are in the repository. It returns
// nothing for a verdict that is no warning, and for a chain that is mostly invented or not tied to a changed file.
func (d *Drafter) warningChain(v verdict, s *proposal) []plan.Citation {
	if !v.warns() {
		return nil
	}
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
