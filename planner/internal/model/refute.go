package model

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/planning/dossier"
	"github.com/testplan/testplan/internal/planning/prompt"
	"github.com/testplan/testplan/internal/take"
)

const noSecondReading = "Some predicted failures got no second reading from the model, so they are not warnings."

// refute puts every predicted serious failure to a reader who has not seen the first step's analysis.
// Each that stands becomes a warning, and its scenario leads the plan.
func (d *Drafter) refute(ctx context.Context) {
	var predicted []*proposal
	var cited []dossier.Cited
	for i := range d.design.Scenarios {
		switch s := &d.design.Scenarios[i]; {
		case s.needsRefuting():
			predicted, cited = append(predicted, s), append(cited, take.First(s.Where, maxCitations)...)
		case s.OnChange == fails && s.Harm == minor && !s.restored:
			s.Why = excuses[minor] + " " + s.Why
		}
	}
	if len(predicted) > 0 {
		d.progress("trying to refute the predicted failures")
		d.lookUp(ctx, d.design.Lookups, d.dossier.Around(ctx, d.dossier.Citations(cited))...)
		d.adopt(d.judge(ctx, predicted))
		d.joinRepeats()
	}
	isIdle := func(s proposal) bool { return s.beyondLimit && s.OnChange == passes }
	d.design.Scenarios = slices.DeleteFunc(d.design.Scenarios, isIdle)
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
	case s.OnChange == fails:
		return 3 // the base fails too, so it says least about the change
	}
	return 2
}

// judge gets a verdict on each prediction, and asks again about those that a look-up could settle.
// A defect that the reader notices is a prediction of the next round. It returns those defects.
func (d *Drafter) judge(ctx context.Context, open []*proposal) []*suspect {
	var upheld []string
	var suspects []*suspect
	for round := 1; len(open) > 0; round++ {
		mayAsk := d.mayAskAgain(round, 0)
		answer, err := d.askRefute(ctx, open, upheld, mayAsk)
		if err != nil {
			// The error stays out of the plan, since it may name the operator's server.
			d.caveats = append(d.caveats, noSecondReading)
			break
		}
		var again []*proposal
		for i, s := range open {
			v := verdictOn(answer.Verdicts, i+1)
			warning := d.warningOf(v, s)
			switch {
			case mayAsk && v.Verdict == unsettled && len(answer.Lookups) > 0:
				s.doubt, again = v.Reason, append(again, s)
			case mayAsk && v.warns() && warning == nil && s.doubt != misquoted:
				s.doubt, again = misquoted, append(again, s)
			default:
				s.revise(v, warning)
			}
			if s.warning != nil {
				upheld = append(upheld, s.warning.Text)
			}
		}
		for _, found := range answer.Noticed {
			isKnown := func(s *suspect) bool { return s.Name == found.Name }
			if strings.TrimSpace(found.Failure) == "" || slices.ContainsFunc(suspects, isKnown) {
				continue
			}
			s := found.suspect()
			suspects = append(suspects, s)
			if mayAsk {
				again = append(again, &s.proposal)
			}
		}
		open = again
		if len(open) > 0 {
			d.lookUp(ctx, answer.Lookups)
		}
	}
	return suspects
}

// misquoted tells the next round why a prediction is put to it again.
const misquoted = "It was upheld once, with quotations that are not in the repository or not in the change."

func (d *Drafter) askRefute(ctx context.Context, open []*proposal, upheld []string, mayAsk bool) (*refutation, error) {
	var text strings.Builder
	for _, warning := range upheld {
		fmt.Fprintf(&text, "Upheld already: %s\n", warning)
	}
	for i, s := range open {
		fmt.Fprintf(&text, "Prediction %d: %s\n", i+1, s.stated())
	}
	predictions := dossier.Quoted(dossier.SectionPredictions, "", text.String())
	answer, _, err := ask(ctx, d, prompt.Step[refutation]{
		Name: "refute", Limits: prompt.Limits{Lookups: maxLookups, AskAgain: mayAsk},
		Evidence: [][]dossier.Piece{predictions}, EvidenceTokens: dossier.Tokens(predictions) + notesTokens,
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

// stated is a prediction as the second reader sees it. Its parts have the names by which a reply corrects them.
func (s *proposal) stated() string {
	if !s.isTest() {
		return fmt.Sprintf("%s\nIt has no test yet. %s", s.Hypothesis, s.doubt)
	}
	places := make([]string, len(s.Where))
	for i, c := range s.Where {
		places[i] = c.At
	}
	return fmt.Sprintf("%s\nbecause: %s (%s)\ntrigger: %s\nworkload: %s\nfaults: %s\noracle: %s\nwhy: %s",
		s.Hypothesis, s.Because, strings.Join(places, ", "), s.Trigger, s.Workload, s.Faults, s.Oracle,
		cmp.Or(s.doubt, s.Why))
}

func verdictOn(verdicts []verdict, prediction int) verdict {
	i := slices.IndexFunc(verdicts, func(v verdict) bool { return v.Prediction == prediction })
	if i < 0 {
		return verdict{}
	}
	return verdicts[i]
}
