package checks

import (
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/config/suggest"
	"github.com/testplan/testplan/internal/proof"
	"github.com/testplan/testplan/plan"
)

var unreadRecord = Rule{
	ID: "unread-record", Severity: Warning,
	Summary: "A warning's state, a decline or a result is spelt in a way that testplan does not read.",
	Doc: "Such a line does nothing: the warning stays open, the scenario still counts, and `testplan status` " +
		"shows no result. A state must end the warning's own paragraph.",
	Fix: "Spell it as the finding says.",
	check: func(p *pass) {
		checkStatesAreRead(p)
		checkDeclinesAreRead(p)
		eachScenarioAndArm(checkOutcomes)(p)
	},
}

var (
	stateLabel = regexp.MustCompile(`(?i)(\*\*|__)stat(e|us)(:\*\*|\*\*:|:__)`)
	// lineLabel captures the one word that labels a line.
	lineLabel = regexp.MustCompile(`^[*_]*(\pL+)[*_]*:`)
)

func labelOf(passage plan.Passage) string {
	if match := lineLabel.FindStringSubmatch(passage.Text); match != nil && !passage.Code {
		return strings.ToLower(match[1])
	}
	return ""
}

func checkStatesAreRead(p *pass) {
	const advice = "This state of %s is not read. End the warning's own paragraph with **State:** and one of " +
		"not tried, reproduced, not confirmed, fixed or dismissed."
	for _, w := range p.StartHere.Warnings {
		if stateLabel.MatchString(w.Text + w.Note) {
			p.report(w.Line, w.ID, advice, w.ID)
		}
	}
	for _, passage := range p.passages(plan.SectionStartHere) {
		if label := labelOf(passage); label != "state" && label != "status" {
			continue
		}
		var above plan.Warning
		for _, w := range p.StartHere.Warnings {
			if w.Line < passage.Line {
				above = w
			}
		}
		if above.ID != "" && !strings.Contains(strings.ToLower(passage.Text), above.State.String()) {
			p.report(passage.Line, above.ID, advice, above.ID)
		}
	}
}

func checkDeclinesAreRead(p *pass) {
	const declined = "declined"
	for _, passage := range p.passages(plan.SectionScenarios) {
		label := labelOf(passage)
		// "Defined" and "Deadline" are near it too, and are words of their own.
		if !strings.HasPrefix(label, "dec") || label == declined || label == "declared" {
			continue
		}
		if _, isTypo := suggest.Nearest(label, []string{declined}); isTypo {
			p.report(passage.Line, "", "The label %s is not read. To decline the scenario, write **Declined:** "+
				"and the reason.", quoted(label))
		}
	}
}

func checkOutcomes(p *pass, s *plan.Scenario) {
	var known []string
	for _, outcome := range proof.Outcomes() {
		known = append(known, string(outcome))
	}
	for _, result := range s.Results {
		if !slices.Contains(known, result.Outcome) {
			p.report(result.Line, s.ID, "The result of %s starts with %s, which is no outcome. Use one of: %s.",
				s.ID, quoted(result.Outcome), strings.Join(known, ", "))
		}
	}
}
