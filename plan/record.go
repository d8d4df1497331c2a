package plan

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/planning/markdown"
)

// Record is what has been learned since a plan was drafted. What it leaves out stays as the plan has it.
type Record struct {
	// Tests names, by the id of a scenario or arm, a test that covers it. The test joins those under
	// Covered by, in place of one in the same file.
	Tests map[string]Test
	// Results replaces all the results of each scenario or arm that it has.
	Results map[string][]Result
	// Warnings gives the State and Note of the warning with each ID. Their other fields are not read.
	Warnings []Warning
	// Residual and Confidence say what was run, in §7c and §7d. Each is one paragraph of inline Markdown.
	Residual, Confidence string
}

const (
	ranLead = "**What was run:** "
	// nothingRun opens a drafted §7d, and is untrue once something has been.
	nothingRun = "Nothing has been run."
)

// Record returns the plan with r written into its Markdown, which Source gives. Every other byte stays
// as it was, and Edited gives the same answer as before. A later Merge keeps what was recorded.
func (p *Plan) Record(r Record) (*Plan, error) {
	if p.file == nil {
		return nil, errors.New("only a parsed plan can take a record")
	}
	e := editor{Plan: p}
	for _, id := range slices.Sorted(maps.Keys(r.Tests)) {
		e.setTest(id, r.Tests[id])
	}
	for _, id := range slices.Sorted(maps.Keys(r.Results)) {
		e.setResults(id, r.Results[id])
	}
	for _, w := range r.Warnings {
		e.setState(w)
	}
	e.setRan(SectionResidual, r.Residual)
	e.setRan(SectionConfidence, r.Confidence)
	if e.err != nil {
		return nil, e.err
	}
	return e.Plan, nil
}

func (e *editor) scenario(id string) *Scenario {
	s := e.Scenario(id)
	if s == nil {
		e.fail(fmt.Errorf("the plan has no scenario %s", id))
	}
	return s
}

func (e *editor) setTest(id string, test Test) {
	s := e.scenario(id)
	if s == nil || test == (Test{}) || slices.Contains(readTests(s.CoveredBy), test) {
		return
	}
	node, found := e.file.textNodeAt(s.Fields[LabelCoveredBy])
	if !found || len(readTests(s.CoveredBy)) == 0 {
		e.addField(s, bold(LabelCoveredBy)+" "+test.text())
		return
	}
	text := e.file.raw(node)
	for _, old := range s.Tests() {
		if old.Path == test.Path && strings.Contains(text, old.text()) {
			e.replace(node, strings.Replace(text, old.text(), test.text(), 1))
			return
		}
	}
	e.addField(s, bold(LabelCoveredBy)+" "+test.text())
}

func (e *editor) setResults(id string, results []Result) {
	s := e.scenario(id)
	isSame := func(a, b Result) bool { return a.field() == b.field() }
	if s == nil || slices.EqualFunc(s.Results, results, isSame) {
		return
	}
	for _, old := range slices.Backward(s.Results) {
		if node, found := e.file.textNodeAt(old.Line); found {
			e.remove(node)
		}
	}
	for _, result := range results {
		e.addField(e.Scenario(id), result.field())
	}
}

func (e *editor) setState(w Warning) {
	at := slices.IndexFunc(e.StartHere.Warnings, func(have Warning) bool { return have.ID == w.ID })
	if at < 0 {
		e.fail(fmt.Errorf("the plan has no warning %s", w.ID))
		return
	}
	if e.StartHere.Warnings[at].stateText() == w.stateText() {
		return
	}
	nodes := e.file.nodesOf(w.ID)
	whole := markdown.Node{Start: nodes[0].Start, End: nodes[len(nodes)-1].End}
	text, _, _ := cutState(e.file.raw(whole))
	e.replace(whole, w.reopened(strings.TrimRight(text, " "))+w.stateText())
}

// setRan writes the paragraph that opens a section, and takes back the drafter's word that nothing was run.
func (e *editor) setRan(id SectionID, text string) {
	text = withoutBold(text)
	if text == "" || len(e.file.unitsOf(id)) == 0 {
		return
	}
	for _, u := range slices.Backward(e.file.unitsOf(id)) {
		if !strings.HasPrefix(u.text(), nothingRun) || !e.file.state.isGenerated(u) {
			continue
		}
		node := u.file.nodes[u.first]
		before, after, _ := strings.Cut(u.file.raw(node), nothingRun)
		after = strings.TrimSpace(after)
		if after == "" {
			e.remove(node)
		} else {
			e.replace(node, before+after)
		}
	}
	switch old := e.file.ranIn(id); {
	case old == nil:
		heading := e.file.nodes[e.file.unitsOf(id)[0].first]
		e.insertParagraph(heading.End, ranLead+text)
	case len(e.file.state.generated) == 0 || e.file.state.isGenerated(old):
		e.replace(e.file.nodes[old.first], ranLead+text)
	}
}

// ranIn returns the paragraph that says what was run, or nil.
func (f *file) ranIn(id SectionID) *unit {
	for _, u := range f.unitsOf(id) {
		if strings.HasPrefix(u.text(), ranLead) {
			return u
		}
	}
	return nil
}

// recordFor returns what the plan has recorded of the things that a later draft still has.
// A state that the draft gives a warning stands.
func (p *Plan) recordFor(next *Plan) Record {
	r := Record{Tests: map[string]Test{}, Results: map[string][]Result{}}
	for _, s := range next.ScenariosAndArms() {
		old := p.Scenario(s.ID)
		if old == nil || len(old.Results) == 0 {
			continue
		}
		r.Results[s.ID] = old.Results
		for _, result := range old.Results {
			if slices.Contains(old.Tests(), result.Test) {
				r.Tests[s.ID] = result.Test
			}
		}
	}
	for _, w := range p.StartHere.Warnings {
		lacksState := func(drafted Warning) bool { return drafted.ID == w.ID && !drafted.hasState() }
		if slices.ContainsFunc(next.StartHere.Warnings, lacksState) {
			r.Warnings = append(r.Warnings, w)
		}
	}
	for id, text := range map[SectionID]*string{SectionResidual: &r.Residual, SectionConfidence: &r.Confidence} {
		if u := p.file.ranIn(id); u != nil {
			*text = strings.TrimPrefix(u.text(), ranLead)
		}
	}
	return r
}

// statesFor returns the states that a draft gives to the warnings of an earlier plan.
func (p *Plan) statesFor(old *Plan) Record {
	return Record{Warnings: slices.DeleteFunc(slices.Clone(p.StartHere.Warnings), func(w Warning) bool {
		return !w.hasState() || old.file.nodesOf(w.ID) == nil
	})}
}

// hasRecord reports whether a scenario has a result, or a warning a state.
func (p *Plan) hasRecord(id string) bool {
	if s := p.Scenario(id); s != nil {
		hasResults := func(arm Scenario) bool { return len(arm.Results) > 0 }
		return hasResults(*s) || slices.ContainsFunc(s.Arms, hasResults)
	}
	return slices.ContainsFunc(p.StartHere.Warnings, func(w Warning) bool { return w.ID == id && w.hasState() })
}
