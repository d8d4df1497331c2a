package checks

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/change"
	"github.com/testplan/testplan/plan"
)

// pass is one run of the rules over one plan.
type pass struct {
	*plan.Plan
	path      string
	forChange bool
	// change has no Pair where there is no repository.
	change   *change.Change
	workTree string
	catalog  *catalog.Catalog

	sections []plan.Section
	claims   map[string]*plan.Claim
	// scenarios has the arms too.
	scenarios map[string]*plan.Scenario
	// lacking has the sections that are absent or empty. Rules that read one keep quiet, as
	// missing-section has said all there is to say.
	lacking map[plan.SectionID]bool
	// modelsWithout counts the §7.M blocks that leave out each field.
	modelsWithout map[plan.Label]int
	// textAt has the passage that starts at each line.
	textAt map[int]string
	// sharedInProse has the fields of §7.M that the opening of §7 seems to state for all.
	sharedInProse map[plan.Label]bool
	// arms has the ids of each scenario's arms.
	arms map[*plan.Scenario][]string
	// rules is passed in, as a rule that called Rules would be defined by itself.
	rules []Rule
	// ignores has the comments that stand at each line.
	ignores map[int][]*ignore

	rule     Rule
	findings []Finding
	// err is the first failure to read the repository.
	err error
}

func newPass(request Request, rules []Rule) *pass {
	p := &pass{
		Plan: request.Parsed, sections: request.Parsed.Sections(), rules: rules,
		path: request.Path, forChange: request.ForChange, change: request.Change, workTree: request.WorkTree,
		catalog: cmp.Or(request.Change.Catalog, catalog.Default()),
		claims:  map[string]*plan.Claim{}, scenarios: map[string]*plan.Scenario{}, lacking: map[plan.SectionID]bool{},
		modelsWithout: map[plan.Label]int{}, textAt: map[int]string{}, arms: map[*plan.Scenario][]string{},
	}
	// Going backward lets the first of two with the same id win.
	for i, c := range slices.Backward(p.Claims) {
		p.claims[c.ID] = &p.Claims[i]
	}
	for _, s := range slices.Backward(p.ScenariosAndArms()) {
		p.scenarios[s.ID], p.arms[s] = s, armIDs(s)
		if s.Model == nil {
			continue
		}
		for _, f := range modelFields(s.Model) {
			if !s.Model.Has(f.label) {
				p.modelsWithout[f.label]++
			}
		}
	}
	for _, section := range p.sections {
		for _, passage := range section.Passages {
			p.textAt[passage.Line] = passage.Text
		}
	}
	p.sharedInProse = sharedInProse(p)
	for _, id := range p.Mode.Sections() {
		p.lacking[id] = !p.filled(id)
	}
	p.ignores = readIgnores(p.sections)
	return p
}

// report records a finding at the rule's own severity.
func (p *pass) report(line int, subject, format string, args ...any) {
	p.reportIf(true, line, subject, format, args...)
}

// warn records a finding that the rule is unsure of.
func (p *pass) warn(line int, subject, format string, args ...any) {
	p.reportIf(false, line, subject, format, args...)
}

// reportIf is report where sure is set, and warn otherwise.
func (p *pass) reportIf(sure bool, line int, subject, format string, args ...any) {
	finding := Finding{
		Rule: p.rule.ID, Severity: Warning, Path: p.path, Line: max(1, line),
		Message: fmt.Sprintf(format, args...), Subject: subject,
	}
	if level := Severity(p.change.RuleLevels[p.rule.ID]); level == Error || level == Warning {
		finding.Severity = level
	} else if sure {
		finding.Severity = p.rule.Severity
	}
	// An id that is defined twice is wrong whatever the first scenario with it says.
	excused := p.declined(subject) && p.rule.ID != unknownReferenceID
	if !excused && !p.silenced(finding) {
		p.findings = append(p.findings, finding)
	}
}

// passages returns the text of a section, however many headings it has.
func (p *pass) passages(id plan.SectionID) []plan.Passage {
	var all []plan.Passage
	for _, section := range p.sections {
		if section.ID == id {
			all = append(all, section.Passages...)
		}
	}
	return all
}

// explains reports whether a field has words, though not the ids or the code that it should have.
func (p *pass) explains(owner plan.Place, label plan.Label) bool {
	const fewest = 2
	return owner.Has(label) && wordCount(p.textAt[owner.Fields[label]]) >= wordCount(string(label))+fewest
}

// lineOf returns the line of a section's heading, or 0.
func (p *pass) lineOf(id plan.SectionID) int {
	if i := slices.IndexFunc(p.sections, func(s plan.Section) bool { return s.ID == id }); i >= 0 {
		return p.sections[i].Line
	}
	return 0
}

// falsified lists the claims of a scenario and of its arms.
func falsified(s *plan.Scenario) []string {
	ids := slices.Clone(s.Falsifies)
	for _, arm := range s.Arms {
		ids = append(ids, arm.Falsifies...)
	}
	return ids
}

// claimOf returns the first claim that a scenario falsifies in a wanted category, as in "C1 (safety)".
func (p *pass) claimOf(s *plan.Scenario, wanted func(category string) bool) string {
	for _, id := range falsified(s) {
		if claim := p.claims[id]; claim != nil {
			if i := slices.IndexFunc(claim.Categories, wanted); i >= 0 {
				return id + " (" + claim.Categories[i] + ")"
			}
		}
	}
	return ""
}

func isBoundary(category string) bool { return category == catalog.Boundary }
func isFairness(category string) bool { return category == catalog.Fairness }

// eachScenario makes a check of one that looks at a single scenario.
func eachScenario(check func(*pass, *plan.Scenario)) func(*pass) {
	return func(p *pass) {
		for i := range p.Scenarios {
			check(p, &p.Scenarios[i])
		}
	}
}

func eachScenarioAndArm(check func(*pass, *plan.Scenario)) func(*pass) {
	return func(p *pass) {
		for _, s := range p.ScenariosAndArms() {
			check(p, s)
		}
	}
}

// blocks reports whether config leaves a rule an error, so that another may leave a defect to it.
func (p *pass) blocks(rule string) bool {
	return cmp.Or(Severity(p.change.RuleLevels[rule]), Error) == Error
}
