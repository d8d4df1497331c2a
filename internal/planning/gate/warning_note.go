package gate

import (
	"strings"

	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/plan"
)

// NotRefuted follows what a test did, where that did not confirm its warning.
const NotRefuted = "That does not show that the warning is false."

// Note says, in inline Markdown, why the warning is in its state. It is empty where nothing has happened.
func (s Standing) Note() string {
	oneLine := func(text string) string { return markdown.Text(strings.Join(strings.Fields(text), " ")) }
	ran := "Its test " + oneLine(s.Proof.Summary) + "."
	switch state := s.State(); {
	case state == plan.Dismissed:
		return "By " + oneLine(s.Dismissal.By) + ": “" + oneLine(s.Dismissal.Reason) + "”"
	case state == plan.Fixed && !s.HasReproducingTest():
		return s.Fix.Note
	case state == plan.Reproduced && s.Proof.Outcome == TestPasses:
		return "Its test passed on an earlier commit, and has not run on the code as it is now."
	case state == plan.Reproduced && !s.TestIsCurrent():
		return "Its test has not run on the code as it is now."
	case state == plan.NotConfirmed:
		return ran + " " + NotRefuted
	case state != plan.NotTried:
		return ran
	case s.DismissalLapsed():
		return "The dismissal by " + oneLine(s.Dismissal.By) + " lapsed, because the cited code changed."
	default:
		return ""
	}
}

// RestsOnItsTest reports whether the warning's state comes from a run of its test on the code as it is.
func (s Standing) RestsOnItsTest() bool {
	switch s.State() {
	case plan.NotConfirmed:
		return true
	case plan.Reproduced, plan.Fixed:
		return s.HasReproducingTest() && s.TestIsCurrent()
	default:
		return false
	}
}

// ForPlan is the warning as a plan or a drafter takes it.
func (s Standing) ForPlan() plan.Warning {
	w := plan.Warning{ID: s.ID, Text: s.Text, Scenarios: s.Scenarios, State: s.State(), Note: s.Note()}
	if s.Path != "" && w.State != plan.Fixed {
		w.At = []plan.Citation{{Path: s.Path, Line: s.Line}}
	}
	return w
}
