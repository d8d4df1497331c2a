package prove

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/quote"
	"github.com/testplan/testplan/plan"
)

// Subject is what one test is to settle. It holds all that the loop needs of the plan, so a plan
// that is edited or redrafted meanwhile does not disturb it.
type Subject struct {
	// Warning and Scenario are ids. Either may be empty, but not both.
	Warning  string `json:"warning,omitempty"`
	Scenario string `json:"scenario,omitempty"`
	// Harm is the warning, and the promises at stake. Steps is how the plan would test them.
	Harm  string `json:"harm"`
	Steps string `json:"steps,omitempty"`
	// Target is where the plan would put the test.
	Target string `json:"target,omitempty"`
	// At holds the cited lines as "path:line", the line at fault first.
	At []string `json:"at,omitempty"`
}

// Name is like "W1 (S2)".
func (s Subject) Name() string {
	if s.Warning != "" && s.Scenario != "" {
		return s.Warning + " (" + s.Scenario + ")"
	}
	return s.Warning + s.Scenario
}

// WarningText is what the warning says. It is empty for a scenario that no warning names.
func (s Subject) WarningText() string {
	line, _, _ := strings.Cut(s.Harm, "\n")
	if text, isWarning := strings.CutPrefix(line, "Warning: "); isWarning {
		return text
	}
	return ""
}

func (s Subject) citations() []plan.Citation {
	cited := make([]plan.Citation, len(s.At))
	for i, at := range s.At {
		cited[i] = quote.Parse(at, "")
	}
	return cited
}

// Subjects returns a subject for each id of a scenario or a warning. With no ids it returns one
// for each warning that is still a guess: not reproduced, fixed or dismissed.
func Subjects(p *plan.Plan, ids []string) ([]Subject, error) {
	warnings := p.StartHere.Warnings
	if len(ids) == 0 {
		for _, w := range warnings {
			if w.IsOpen() && w.State != plan.Reproduced {
				ids = append(ids, w.ID)
			}
		}
	}
	var subjects []Subject
	for _, id := range ids {
		subject, found := subjectOf(p, id, subjects)
		if !found {
			return nil, fmt.Errorf("the plan has no scenario or warning %q; it has %s", id, listIDs(p))
		}
		if !slices.ContainsFunc(subjects, func(other Subject) bool { return other.Name() == subject.Name() }) {
			subjects = append(subjects, subject)
		}
	}
	return subjects, nil
}

func subjectOf(p *plan.Plan, id string, earlier []Subject) (Subject, bool) {
	scenario := p.Scenario(id)
	for _, w := range p.StartHere.Warnings {
		if w.ID == id {
			return describe(p, w, scenarioFor(p, w, earlier)), true
		}
	}
	if scenario == nil {
		return Subject{}, false
	}
	parent, _, _ := strings.Cut(id, "/")
	for _, w := range p.StartHere.Warnings {
		if w.IsOpen() && (slices.Contains(w.Scenarios, id) || slices.Contains(w.Scenarios, parent)) {
			return describe(p, w, scenario), true
		}
	}
	return describe(p, plan.Warning{}, scenario), true
}

// scenarioFor prefers a scenario that no other warning has taken, since each has one target file.
func scenarioFor(p *plan.Plan, w plan.Warning, earlier []Subject) *plan.Scenario {
	var first *plan.Scenario
	for _, id := range w.Scenarios {
		scenario := p.Scenario(id)
		taken := slices.ContainsFunc(earlier, func(other Subject) bool {
			return other.Scenario == id && other.Warning != w.ID
		})
		if scenario != nil && !taken {
			return scenario
		}
		first = cmp.Or(first, scenario)
	}
	return first
}

func describe(p *plan.Plan, w plan.Warning, scenario *plan.Scenario) Subject {
	subject := Subject{Warning: w.ID, Harm: field("Warning", w.Text)}
	for _, cited := range w.At {
		subject.At = append(subject.At, cited.Location())
	}
	if scenario == nil {
		return subject
	}
	subject.Scenario = scenario.ID
	// An arm holds only what sets it apart from its scenario.
	parts := []*plan.Scenario{scenario}
	if id, _, isArm := strings.Cut(scenario.ID, "/"); isArm && p.Scenario(id) != nil {
		parts = []*plan.Scenario{p.Scenario(id), scenario}
	}
	for _, part := range parts {
		subject.addStakes(p, part)
		subject.Steps += field("Scenario", part.Name) + field("Workload", part.Workload) +
			field("Faults", part.Faults) + field("Oracle", part.Oracle) + field("Expected", part.Expected)
	}
	targets := slices.Clone(scenario.TargetFiles)
	for _, arm := range scenario.Arms {
		subject.Steps += field("Oracle of "+arm.ID, arm.Oracle)
		targets = append(targets, arm.TargetFiles...)
	}
	subject.Target = strings.TrimPrefix(cmp.Or(targets...), "./")
	return subject
}

// addStakes adds the claims that a scenario could falsify, and the hypotheses behind it.
func (s *Subject) addStakes(p *plan.Plan, scenario *plan.Scenario) {
	for _, claim := range p.Claims {
		if slices.Contains(scenario.Falsifies, claim.ID) {
			s.Harm += field("Promise", claim.Text)
		}
	}
	for _, h := range p.Hypotheses {
		if !slices.Contains(scenario.Closes, h.ID) && !slices.Contains(h.Scenarios, scenario.ID) {
			continue
		}
		s.Harm += field("Hypothesis", h.Title+" "+h.Because)
		for _, at := range citedLine.FindAllString(h.Because, -1) {
			if !slices.Contains(s.At, at) {
				s.At = append(s.At, at)
			}
		}
	}
}

var citedLine = regexp.MustCompile(`[\w./+-]+\.\w+:\d+(?:@base)?`)

func field(label, text string) string {
	if strings.TrimSpace(text) == "" {
		return ""
	}
	return label + ": " + strings.TrimSpace(text) + "\n"
}

func listIDs(p *plan.Plan) string {
	var ids []string
	for _, w := range p.StartHere.Warnings {
		ids = append(ids, w.ID)
	}
	for _, scenario := range p.ScenariosAndArms() {
		ids = append(ids, scenario.ID)
	}
	return cmp.Or(strings.Join(ids, ", "), "none")
}
