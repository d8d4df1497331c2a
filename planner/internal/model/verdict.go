package model

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/take"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner/internal/outline"
)

func (v verdict) warns() bool { return v.Verdict == stands || v.Verdict == unfixed }

// excuses tell a reader why a scenario that is expected to fail has no warning.
var excuses = map[string]string{
	intended: "It gets no warning, because the change intends it.",
	misuse:   "It gets no warning, because only a misuse leads to it.",
	minor:    "It gets no warning, because the harm is minor.",
	repeated: "Another warning has the same cause.",
	stands:   unquoted,
	unfixed:  unquoted,
}

const unquoted = "A second reading upheld this. It gets no warning, because its quotations could not be found."

// revise makes a scenario agree with the second reading, whose warning may be nil.
func (s *proposal) revise(v verdict, warning *outline.Warning) {
	for _, c := range take.First(v.Corrected, 1) {
		s.correct(c)
	}
	if len(s.Where) == 0 {
		s.Where = v.Chain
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
	s.verdict, s.warning = v.Verdict, warning
	switch {
	case warning == nil:
		s.Why = strings.TrimSpace(excuses[v.Verdict] + " " + cmp.Or(v.Reason, s.Why))
	case len(v.Corrected) > 0 || predicted != [2]string{s.OnChange, s.OnBase} || guessing.MatchString(s.Why):
		s.Why = "Its warning says why."
	}
}

// guessing marks a reason from before the code was looked up.
var guessing = regexp.MustCompile(`\b(probably|likely|unseen)\b`)

// correct replaces the parts that the second reader has rewritten. What was said about a part that
// is gone goes with it.
func (s *proposal) correct(c correction) {
	changes := func(old, corrected string) bool { return corrected != "" && corrected != old }
	if changes(s.Workload, c.Workload) || changes(s.Faults, c.Faults) || changes(s.Oracle, c.Oracle) {
		s.Landing, s.Adequacy, s.Discipline, s.CoveredBy = "", "", outline.Discipline{}, ""
	}
	s.Hypothesis, s.Because = cmp.Or(c.Hypothesis, s.Hypothesis), cmp.Or(c.Because, s.Because)
	s.Trigger, s.Workload = cmp.Or(c.Trigger, s.Trigger), cmp.Or(c.Workload, s.Workload)
	s.Faults, s.Oracle = cmp.Or(c.Faults, s.Faults), cmp.Or(c.Oracle, s.Oracle)
	s.Landing, s.Adequacy = cmp.Or(c.Landing, s.Landing), cmp.Or(c.Adequacy, s.Adequacy)
	s.Discipline = cmp.Or(c.Discipline, s.Discipline)
}

// joinRepeats makes a scenario that has a warning's cause one of that warning's. The verdict does not
// name the warning, so it is the one that cites the most of the same lines, if one does.
func (d *Drafter) joinRepeats() {
	scenarios := d.design.Scenarios
	for i, s := range scenarios {
		if s.verdict != repeated {
			continue
		}
		own := d.dossier.Quotations(s.Where)
		var best *outline.Warning
		most := 0
		for _, other := range scenarios {
			if other.warning == nil {
				continue
			}
			shared := sharedLines(own, slices.Concat(other.warning.Chain, d.dossier.Quotations(other.Where)))
			if shared > most {
				best, most = other.warning, shared
			} else if shared == most {
				best = nil
			}
		}
		if best != nil {
			why := "It shares its warning with another scenario." + strings.TrimPrefix(s.Why, excuses[repeated])
			scenarios[i].repeats, scenarios[i].OnChange, scenarios[i].Why = best, fails, why
		}
	}
}

func sharedLines(own, others []plan.Citation) int {
	shared := 0
	for _, c := range own {
		if slices.ContainsFunc(others, func(other plan.Citation) bool { return other.Location() == c.Location() }) {
			shared++
		}
	}
	return shared
}

// warningOf keeps the links of a verdict's chain whose words are in the repository. It returns nil for a
// verdict that is no warning, and for a chain that is mostly invented or not tied to a changed file.
func (d *Drafter) warningOf(v verdict, s *proposal) *outline.Warning {
	given := take.First(v.Chain, maxCitations)
	chain := d.dossier.Quotations(given)
	if !v.warns() || len(chain) == 0 || 2*len(chain) < len(given) || strings.TrimSpace(v.Reason) == "" {
		return nil
	}
	if !slices.ContainsFunc(chain, d.isInChange) {
		where := d.dossier.Quotations(take.First(s.Where, maxCitations))
		i := slices.IndexFunc(where, d.isInChange)
		if i < 0 {
			return nil
		}
		chain = slices.Insert(chain, 0, where[i])
	}
	return &outline.Warning{Text: v.Reason, Chain: chain}
}

func (d *Drafter) isInChange(c plan.Citation) bool {
	isCited := func(f diffscope.File) bool { return f.Path == c.Path || f.OldPath == c.Path }
	return slices.ContainsFunc(d.Change.Scope.Files, isCited)
}
