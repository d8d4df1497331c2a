package plan

import (
	"slices"
	"strings"
)

// A plan holds three things both as text and as typed values: a scenario's expected result, its test,
// and the first warning. A caller may change either form, so the file remembers what Parse found, and
// the form that differs from that is the one to write.

// asParsed is what Parse put in the fields that have two forms.
type asParsed struct {
	scenarios map[scenarioKey]parsedScenario
	warning   parsedWarning
}

type scenarioKey struct {
	id   string
	line int
}

type parsedScenario struct {
	expected, coveredBy string
	test                Test
}

type parsedWarning struct {
	text      string
	scenarios []string
	line      int
	// count is that of all the warnings.
	count     int
	withoutID bool
}

// readTypedFields fills in each scenario's Prediction and Test from the fields that hold them as text.
func (p *Plan) readTypedFields() {
	parsed := map[scenarioKey]parsedScenario{}
	for _, s := range p.ScenariosAndArms() {
		s.Prediction = readPrediction(s.Expected)
		if tests := s.Tests(); len(tests) > 0 {
			s.Test = tests[0]
		}
		parsed[scenarioKey{s.ID, s.Line}] = parsedScenario{s.Expected, s.CoveredBy, s.Test}
	}
	p.file.asParsed.scenarios = parsed
}

// settled returns a copy of the plan in which Expected, CoveredBy and Warnings are what is to be written.
func (p *Plan) settled() *Plan {
	var parsed asParsed
	if p.file != nil {
		parsed = p.file.asParsed
	}
	next := *p
	next.StartHere = StartHere{Warnings: p.StartHere.settledWarnings(parsed.warning), Leads: p.StartHere.Leads}
	next.Scenarios = slices.Clone(p.Scenarios)
	for i := range next.Scenarios {
		next.Scenarios[i].Arms = slices.Clone(next.Scenarios[i].Arms)
	}
	for _, s := range next.ScenariosAndArms() {
		s.settle(parsed.scenarios[scenarioKey{s.ID, s.Line}])
	}
	return &next
}

// settle keeps the plan's own wording unless only the typed value has changed.
func (s *Scenario) settle(parsed parsedScenario) {
	if s.Expected == parsed.expected && s.Prediction != readPrediction(s.Expected) {
		s.Expected = s.Prediction.text()
	}
	isToBeWritten := s.CoveredBy == "" && len(s.TargetFiles) > 0
	if s.CoveredBy == parsed.coveredBy && s.Test != parsed.test && !isToBeWritten {
		s.CoveredBy = s.Test.text()
	}
}

// settledWarnings gives each warning an id, except a lone one that was given or parsed as text without.
func (s StartHere) settledWarnings(parsed parsedWarning) []Warning {
	all := slices.Clone(s.Warnings)
	switch {
	case s.Warning == parsed.text && slices.Equal(s.Warned, parsed.scenarios):
	case s.Warning == "":
		// A caller that has given a list of its own has not cleared the text, only left it out.
		if len(all) > 0 && len(all) == parsed.count && all[0].Line == parsed.line {
			all = all[1:]
		}
	case len(all) == 0:
		all = []Warning{{Text: s.Warning, Scenarios: s.Warned}}
	default:
		all[0] = Warning{ID: all[0].ID, Text: s.Warning, Scenarios: s.Warned, State: all[0].State, Note: all[0].Note}
	}
	all = slices.DeleteFunc(all, func(w Warning) bool { return strings.TrimSpace(w.Text) == "" })
	numberWarnings(all)
	if len(all) == 1 && all[0].ID == firstWarning && (len(s.Warnings) == 0 || parsed.withoutID) {
		all[0].ID = ""
	}
	return all
}
