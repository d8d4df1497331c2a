package checks

import (
	"regexp"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/planning/planid"
	"github.com/testplan/testplan/plan"
)

var modelBlock = Rule{
	ID: "model-block", Severity: Error,
	Summary: "A serious scenario, or an arm, has §7.M absent or partly filled.",
	Doc: "A scenario is serious when it falsifies a claim of safety, durability, idempotency, isolation, " +
		"ordering or membership. " +
		"Every arm is serious and has its own block, unless it is NOT-RUN. The fields are " + modelLabels + ". " +
		"`§7.M: as S1` takes the fields that it leaves out from S1.",
	Fix:   "Fill in the six fields. `testplan explain history-discipline` describes them.",
	check: eachScenario(checkModelBlocks),
}

const modelLabels = "Model under test, Operation history, Checker, Nemesis + landing evidence, " +
	"Ambiguous outcomes and Reduction plan"

func checkModelBlocks(p *pass, s *plan.Scenario) {
	arms := armIDs(s)
	if claim := p.claimOf(s, catalog.Serious); len(arms) == 0 && claim != "" {
		if s.Model == nil && p.modelInProse(s) {
			p.warn(s.LineOf(plan.LabelModelBlock), s.ID,
				"No field could be read in the §7.M of %s. Label its parts %s.", s.ID, modelLabels)
		} else if s.Model == nil {
			p.report(s.LineOf(plan.LabelModelBlock), s.ID, "%s falsifies %s, so it needs §7.M. Add the block, with %s.",
				s.ID, claim, modelLabels)
		} else {
			checkModelFields(p, s, nil)
		}
	}
	var without []string
	line := s.Line
	if s.Surfaces != nil {
		line = s.Surfaces.LineOf(plan.LabelArms)
	}
	for _, id := range arms {
		switch arm := p.scenarios[id]; {
		case arm != nil && arm.Model != nil:
			checkModelFields(p, arm, s.Model)
		case arm != nil && notRun(arm):
		case arm != nil && len(without) == 0:
			line = arm.LineOf(plan.LabelModelBlock)
			fallthrough
		default:
			without = append(without, id)
		}
	}
	if len(without) == 0 {
		return
	}
	// One block may be meant for all the arms.
	shared := s.Model != nil && !anyArm(s, func(arm *plan.Scenario) bool { return arm.Model != nil })
	edit := "with " + modelLabels
	if shared {
		checkModelFields(p, s, nil)
		edit = `or write "§7.M: as ` + s.ID + `" under each`
	}
	p.reportIf(!shared, line, without[0], "%s %s no §7.M of %s own, which every arm needs. Add the block, %s.",
		series(without), english.PluralWord(len(without), "has", "have"),
		english.PluralWord(len(without), "its", "their"), edit)
}

var modelTopic = regexp.MustCompile(`\b(?:model|histor|record|check|nemes|evidence|ambig|unknown|reduc|shrink|classif)`)

// modelInProse reports a §7.M that speaks of what the fields hold, without their labels.
func (p *pass) modelInProse(s *plan.Scenario) bool {
	const fewestTopics, linesBelow = 5, 2
	if !s.Has(plan.LabelModelBlock) {
		return false
	}
	for below := range linesBelow + 1 {
		topics := modelTopic.FindAllString(plainWords(p.textAt[s.LineOf(plan.LabelModelBlock)+below]), -1)
		slices.Sort(topics)
		if len(slices.Compact(topics)) >= fewestTopics {
			return true
		}
	}
	return false
}

func modelFields(m *plan.ModelBlock) []field {
	return []field{
		{plan.LabelModel, m.Model}, {plan.LabelHistory, m.History}, {plan.LabelChecker, m.Checker},
		{plan.LabelNemesis, m.Nemesis}, {plan.LabelAmbiguous, m.Ambiguous}, {plan.LabelReduction, m.Reduction},
	}
}

// sharedAs has words by which the opening of §7 would cover a field for every scenario.
var sharedAs = map[plan.Label]*regexp.Regexp{
	plan.LabelHistory:   regexp.MustCompile(`(?i)op_id|history`),
	plan.LabelAmbiguous: regexp.MustCompile(`(?i)unknown|ambiguous`),
	plan.LabelReduction: regexp.MustCompile(`(?i)reduc|classif`),
}

func checkModelFields(p *pass, s *plan.Scenario, parent *plan.ModelBlock) {
	const longestChain = 8
	blocks := []*plan.ModelBlock{s.Model}
	for len(blocks) < longestChain {
		like := p.scenarios[blocks[len(blocks)-1].Like]
		if like == nil || like.Model == nil {
			break
		}
		blocks = append(blocks, like.Model)
	}
	if parent != nil {
		blocks = append(blocks, parent)
	}
	var absent []plan.Label
	sure := false
	for i, f := range modelFields(s.Model) {
		// Where there is no fault or doubt, "none" is an answer. Having no checker needs a reason.
		empty := saysNothing
		if f.label == plan.LabelNemesis || f.label == plan.LabelAmbiguous {
			empty = unfilled
		}
		if !slices.ContainsFunc(blocks, func(m *plan.ModelBlock) bool { return !empty(modelFields(m)[i].value) }) {
			absent = append(absent, f.label)
			sure = sure || !p.sharedInProse[f.label]
		}
	}
	const nemesisAlone = 3 // words
	nemesis := s.Model.Nemesis
	lacksEvidence := !saysNothing(nemesis) && wordCount(nemesis) <= nemesisAlone && len(planid.Find(nemesis)) == 0
	if names, line := describeAbsent(s.Model.Place, absent); names != "" {
		p.reportIf(sure, line, s.ID, "The §7.M of %s lacks %s. Fill %s in.",
			s.ID, names, english.PluralWord(len(absent), "it", "them"))
	} else if lacksEvidence {
		p.warn(s.Model.LineOf(plan.LabelNemesis), s.ID,
			"The nemesis of %s has no landing evidence. Add what the system shows once the fault has landed.", s.ID)
	}
}

// sharedInProse counts a field as shared unless just one block of several lacks it, which is an oversight.
func sharedInProse(p *pass) map[plan.Label]bool {
	blocks := len(slices.DeleteFunc(p.ScenariosAndArms(), func(s *plan.Scenario) bool { return s.Model == nil }))
	shared := map[plan.Label]bool{}
	for label, topic := range sharedAs {
		shared[label] = p.modelsWithout[label] >= min(2, blocks) && topic.MatchString(p.ScenarioNotes)
	}
	return shared
}
