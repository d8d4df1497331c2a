package plan

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/internal/planning/planid"
)

// scenarioReader sorts one scenario's fields into it, its blocks and its arms.
type scenarioReader struct {
	scenario *Scenario
	// target is the scenario, or the arm that is being read.
	target     *Scenario
	arms       map[string]int
	inSurfaces bool
	// armOpener is the row or list item that holds the arm, where one does.
	armOpener *markdown.Node
	// opening is the prose above the scenario's first field.
	opening []*field
}

// takeSeveral gives each label its part of "1 min / 10 min / 2 h", or else the whole value.
func (r *scenarioReader) takeSeveral(f *field) {
	if f.empty() {
		return // it only heads fields that have labels of their own
	}
	namesEachTier := len(budgetTier.FindAllString(f.text(), len(f.several))) == len(f.several)
	if slices.Contains(f.several, LabelHardening) && namesEachTier {
		r.takeRunOn(f, budgetTier)
		return
	}
	parts := strings.Split(f.text(), " / ")
	at := strings.LastIndex(parts[0], ", ")
	if len(parts) == 1 && at > 0 && slices.Contains(f.several, LabelLanguage) {
		parts = []string{parts[0][:at], parts[0][at+2:]}
	}
	for i, label := range f.several {
		one := field{label: label, line: f.line, opener: f.opener, pieces: f.pieces}
		if len(parts) == len(f.several) {
			one.pieces = parts[i : i+1]
		}
		if i == len(f.several)-1 {
			one.fences = f.fences
		}
		r.take(&one)
	}
}

func (r *scenarioReader) take(f *field) {
	if f.several != nil {
		r.takeSeveral(f)
		return
	}
	if f.arm != "" {
		r.enterArm(f)
	} else if r.leavesArm(f.opener) {
		r.target, r.armOpener = r.scenario, nil
	}
	s := r.target
	r.takeFences(f)
	if r.inSurfaces && f.label == LabelObservability && r.scenario.Has(LabelObservability) {
		f.label = LabelObservabilityPaths
	}
	switch f.label {
	case labelArm:
	case labelNone:
		if s == r.scenario && (len(s.Fields) == 0 || len(s.Fields) == 1 && s.Has(LabelDeclined)) {
			r.opening = append(r.opening, f)
		}
	case labelBudgets:
		r.takeRunOn(f, budgetTier)
	case labelControls:
		r.takeRunOn(f, controlKind)
	case labelReason:
		b := r.scenario.Surfaces
		if b != nil && s == r.scenario && b.Surfaces != "" && len(b.Surfaces) < maxRepeatedField {
			b.Surfaces += ", because " + f.text()
		} else if s.Model != nil {
			s.Model.Checker = s.Model.note(&field{label: LabelChecker, line: f.line, pieces: f.pieces}, s.Model.Checker)
		}
	case LabelFalsifies:
		s.Falsifies = append(s.Falsifies, claimsIn(planid.FromWords(s.note(f, "")))...)
	case LabelCloses:
		s.Closes = append(s.Closes, planid.List(planid.FromWords(s.note(f, "")), "H")...)
	case LabelResult:
		s.Results = append(s.Results, readResult(f))
	case LabelTarget:
		s.TargetFiles = append(s.TargetFiles, targetFiles(s.note(f, ""))...)
	case LabelSkeleton:
		language := skeletonLanguage.FindStringSubmatch(head(f.opener.Text))
		if language != nil && s.Language == "" {
			s.Language = s.note(&field{label: LabelLanguage, line: f.line, pieces: language[1:]}, "")
		}
		text := s.note(f, "")
		if strings.Contains(text, generatedMark) {
			s.Skeletons = append(s.Skeletons, Skeleton{Place: Place{Line: f.line}, Code: strings.Join(f.pieces, "\n")})
		}
	case LabelModelBlock:
		r.takeModelBlock(f)
	case LabelSurfaceBlock:
		text := s.note(f, "")
		if !notApplicable.MatchString(text) && f.arm == "" && r.scenario.Surfaces == nil {
			r.target, r.inSurfaces, r.armOpener = r.scenario, true, nil
			r.scenario.note(f, "")
		}
	default:
		r.takeText(f)
	}
}

// claimsIn leaves out remarks, as in "C1 (C2 is left to S4)".
func claimsIn(text string) []string {
	if ids := planid.List(normal(text), "CM"); ids == nil || !strings.Contains(text, "(") {
		return planid.List(text, "CM")
	}
	return planid.List(remark.ReplaceAllString(text, " "), "CM")
}

var (
	remark = regexp.MustCompile(`\s\([^()]*\)`)
	sameAs = regexp.MustCompile(`(?i)\b(?:as|see|like|to|from|inherits|reuses)\s+` +
		`(?:(?:in|for|scenario|arm)\s+)*[*` + "`" + `]*S-?\d{1,6}\b`)
	asAbove = regexp.MustCompile(`(?i)\b(?:as|see) (?:above|before|the (?:scenario|previous|shared|common))` +
		`|\binherit`)
	forAllArms = regexp.MustCompile(`(?i)\b(?:all|both|every|each)(?: \w+)? arms?\b|\b(?:shared|common)\b`)
	modelField = regexp.MustCompile(`(?i)(?:^|[;.] (?:and )?|, (?:and )?the )(?:(?:the|our) )?[*_]*(?:operation )?` +
		`(model|history|checker|nemesis|ambiguous|reduction)` +
		`(?: under test| outcomes| plan)?(?:[*_]+|\b)(?: is\b| are\b)?[ =–—-]*`)
)

func (r *scenarioReader) takeModelBlock(f *field) {
	name := blockName.FindString(head(f.opener.Text))
	r.inSurfaces = false
	if f.arm == "" && forAllArms.MatchString(name) {
		r.target = r.scenario
	}
	s := r.target
	like := func(id string) *ModelBlock { return &ModelBlock{Place: Place{Line: f.line}, Like: id} }
	text := planid.FromWords(s.note(f, ""))
	switch {
	case s.Model != nil || notApplicable.MatchString(head(text)):
	case sameAs.MatchString(head(text)):
		s.Model = like(planid.List(text, "S")[0])
	case s != r.scenario && asAbove.MatchString(head(text)):
		s.Model = like(r.scenario.ID)
		if r.scenario.Model == nil {
			s.Model.Like = r.scenario.Arms[0].ID
		}
	case len(modelField.FindAllString(text, 2)) > 1:
		r.takeRunOn(f, modelField)
	}
	// "§7.M for S1/api and S1/sdk" is read as the first one's, which the others are like.
	arms := slices.DeleteFunc(planid.List(name, "S"), func(id string) bool { return !planid.IsArm(id) })
	if len(arms) > 1 {
		for _, arm := range arms[1:] {
			r.enterArm(&field{arm: arm, line: f.line})
			r.target.Model = cmp.Or(r.target.Model, like(f.arm))
		}
		r.enterArm(f)
	}
}

var (
	skeletonLanguage = regexp.MustCompile(`^(?i)\W*skeleton\W*\(([\w+#]+)\)`)
	controlKind      = regexp.MustCompile(`(?i)(?:^|[;,.] )(positive|negative)\b[ =–—-]*`)
	budgetTier       = regexp.MustCompile(`(?i)(?:^|[;,.] )[*_]*(smoke|hardening|release)\b[*_]*(?: budget)?[ =–—-]*`)
)

// takeRunOn reads fields with no colons, such as "smoke 1 min; hardening 20 min; release 8 h".
func (r *scenarioReader) takeRunOn(f *field, labels *regexp.Regexp) {
	text := f.text()
	found := labels.FindAllStringSubmatchIndex(text, -1)
	for i, at := range found {
		end := len(text)
		if i+1 < len(found) {
			end = found[i+1][0]
		}
		label := scenarioWords[normal(text[at[2]:at[3]])]
		r.takeText(&field{label: label, line: f.line, pieces: []string{text[at[1]:end]}})
	}
}

// leavesArm reports whether a node lies outside the row or list item that holds the open arm.
func (r *scenarioReader) leavesArm(node markdown.Node) bool {
	switch in := r.armOpener; {
	case in == nil || node.Start == in.Start:
		return false
	case in.Kind == markdown.Row:
		return true
	default:
		return node.Indent < in.Indent || node.Indent == in.Indent && node.Kind != markdown.Item
	}
}

func (r *scenarioReader) enterArm(f *field) {
	if f.arm[0] == '/' {
		f.arm = r.scenario.ID + f.arm
	}
	r.armOpener = nil
	if f.label != LabelModelBlock && (f.opener.Kind == markdown.Row || f.opener.Kind == markdown.Item) {
		r.armOpener = &f.opener
	}
	i, known := r.arms[f.arm]
	if !known {
		i = len(r.scenario.Arms)
		r.arms[f.arm] = i
		r.scenario.Arms = append(r.scenario.Arms, Scenario{Place: Place{Line: f.line}, ID: f.arm})
	}
	r.target, r.inSurfaces = &r.scenario.Arms[i], false
	if f.label != labelArm {
		return
	}
	if f.opener.Kind == markdown.Heading {
		r.target.Line, r.target.Name = f.line, plainName(f.text())
	} else {
		r.target.TargetFiles = append(r.target.TargetFiles, testFiles(f.text())...)
	}
	r.target.Status = cmp.Or(r.target.Status, armStatus.FindString(f.text()))
}

// takeFences sorts code blocks into skeletons and parts of a field's value.
func (r *scenarioReader) takeFences(f *field) {
	s := r.target
	for _, fence := range f.fences {
		awaitsSkeleton := len(s.Skeletons) == 0 && (s.Has(LabelSkeleton) || s.Has(LabelLanguage))
		isSkeleton := slices.Contains([]Label{LabelSkeleton, LabelLanguage, LabelTarget}, f.label) ||
			f.label == labelNone && awaitsSkeleton
		switch {
		case strings.TrimSpace(fence.Text) == "":
		case isSkeleton || strings.Contains(fence.Text, generatedMark):
			s.Skeletons = append(s.Skeletons, Skeleton{Place: Place{Line: fence.Line()}, Code: fence.Text + "\n"})
		default:
			f.add(markdown.Code(fence.Text))
		}
	}
}

func (r *scenarioReader) takeText(f *field) {
	s := r.target
	// An arm has negative controls of its own, while a scenario's belong to its §7.M.S.
	if hasSlot(s.slots(), f.label) && (s != r.scenario || f.label != LabelNegativeControls) {
		s.fill(s.slots(), f)
		return
	}
	if hasSlot(new(ModelBlock).slots(), f.label) {
		if s.Model == nil {
			s.Model = &ModelBlock{Place: Place{Line: cmp.Or(s.Fields[LabelModelBlock], f.line)}}
		}
		s.Model.fill(s.Model.slots(), f)
		return
	}
	// An arm may say which surface it is about. That is no second §7.M.S.
	if s != r.scenario && r.scenario.Surfaces != nil && r.scenario.Surfaces.Has(f.label) {
		return
	}
	s = r.scenario
	if s.Surfaces == nil {
		s.Surfaces = &SurfaceBlock{Place: Place{Line: cmp.Or(s.Fields[LabelSurfaceBlock], f.line)}}
	}
	s.Surfaces.fill(s.Surfaces.slots(), f)
}

func (s *Scenario) armList() string {
	return commas(mapped(s.Arms, func(arm Scenario) string { return arm.ID }))
}

func (s *Scenario) slots() []slot {
	return []slot{
		{LabelTechnique, &s.Technique}, {LabelWorkload, &s.Workload}, {LabelFaults, &s.Faults},
		{LabelOracle, &s.Oracle},
		{LabelObservability, &s.Observability}, {LabelExpected, &s.Expected}, {LabelCoveredBy, &s.CoveredBy},
		{LabelSmoke, &s.Smoke}, {LabelHardening, &s.Hardening}, {LabelRelease, &s.Release},
		{LabelExitCriteria, &s.ExitCriteria}, {LabelLanguage, &s.Language}, {LabelStatus, &s.Status},
		{LabelNegativeControls, &s.NegativeControl}, {LabelDeclined, &s.Declined},
	}
}

func (r *scenarioReader) finish(shared map[Label]*field) {
	s := r.scenario
	r.takeOpening()
	inherit(&s.Place, s.slots(), shared)
	if s.Model != nil {
		inherit(&s.Model.Place, s.Model.slots(), shared)
	}
	for i := range s.Arms {
		if model := s.Arms[i].Model; model != nil {
			inherit(&model.Place, model.slots(), shared)
		}
	}
	if s.Surfaces == nil {
		return
	}
	if s.Surfaces.Arms == "" && s.Surfaces.Has(LabelArms) {
		s.Surfaces.Arms = s.armList() // they are written out below it
	}
	// An arm that is only listed, as in "S1/sdk (NOT-RUN)", still has a status.
	list := s.Surfaces.Arms
	mentions := planid.Find(list)
	for i, mention := range mentions {
		end := len(list)
		if i+1 < len(mentions) {
			end = mentions[i+1].Start
		}
		after := clauses(list[mention.End:end], endsSentence)[0]
		if status := armStatus.FindString(after); status != "" && planid.IsArm(mention.IDs[0]) {
			r.enterArm(&field{arm: mention.IDs[0], line: s.Surfaces.LineOf(LabelArms)})
			r.target.Status = cmp.Or(r.target.Status, status)
		}
	}
}

func inherit(place *Place, slots []slot, shared map[Label]*field) {
	for _, s := range slots {
		if f := shared[s.label]; f != nil && !place.Has(s.label) {
			place.note(&field{label: f.label, line: f.line}, "")
			*s.text = f.pieces[0]
		}
	}
}

var armStatus = regexp.MustCompile(`(?i)\b(?:not[- ]run|partial[- ]surface)\b`)
