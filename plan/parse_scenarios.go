package plan

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/markdown"
	"github.com/testplan/testplan/internal/planid"
)

func (p *Plan) readScenarios(in part) {
	f := p.file
	openers := f.scenarioOpeners(in)
	notes := part{first: in.first, end: append(openers, in.end)[0]}
	p.ScenarioNotes = joinNonEmpty("\n\n", p.ScenarioNotes, f.prose(notes))
	shared := sharedFields(f.nodes[notes.first:notes.end])
	for i, first := range openers {
		end := in.end
		if i+1 < len(openers) {
			end = openers[i+1]
		}
		end = f.beforeComments(first, end)
		id, name := definition(f.nodes[first])
		f.blocks[first] = block{id: id, end: end}
		r := scenarioReader{scenario: &Scenario{Place: Place{Line: f.nodes[first].Line()}, ID: id}, arms: map[string]int{}}
		r.target = r.scenario
		// With no blank line after a bold title, the first fields are part of its paragraph.
		name, below, _ := strings.Cut(name, "\n")
		r.scenario.Name = plainName(name)
		opening := markdown.Node{Start: f.nodes[first].Start + 1, Indent: f.nodes[first].Indent, Text: below}
		for _, field := range readFields(append([]markdown.Node{opening}, f.nodes[first+1:end]...), scenarioWords, false) {
			r.take(field)
		}
		r.finish(shared)
		p.Scenarios = append(p.Scenarios, *r.scenario)
	}
}

// scenarioOpeners returns the nodes that open scenarios: headings or, without any, bold lines or summaries.
func (f *file) scenarioOpeners(in part) []int {
	var headings, others []int
	for i := in.first; i < in.end; i++ {
		node := f.nodes[i]
		switch id, _ := definition(node); {
		case !strings.HasPrefix(id, "S") || planid.IsArm(id):
		case node.Kind == markdown.Heading:
			// A deeper heading that repeats the id, such as "S1 skeleton", opens no scenario.
			if len(headings) == 0 || node.Level <= f.nodes[headings[len(headings)-1]].Level || !f.repeatsID(headings[len(headings)-1], id) {
				headings = append(headings, i)
			}
		case node.Indent == 0 && (node.Kind == markdown.Tag || strings.HasPrefix(node.Text, "**") || strings.HasPrefix(strings.ToLower(head(node.Text)), "scenario")):
			others = append(others, i)
		}
	}
	if headings != nil {
		return headings
	}
	return others
}

func (f *file) repeatsID(opener int, id string) bool {
	opened, _ := definition(f.nodes[opener])
	return opened == id
}

// sharedFields are those that §7 states once, under their full label, for all of its scenarios.
func sharedFields(notes []markdown.Node) map[Label]*field {
	shared := map[Label]*field{}
	for _, field := range readFields(notes, scenarioWords, false) {
		if field.text() != "" && strings.Contains(normal(head(field.opener.Text)), normal(string(field.label))) {
			field.pieces = []string{field.text()}
			shared[field.label] = field
		}
	}
	return shared
}

type scenarioReader struct {
	scenario *Scenario
	// target is the scenario, or the arm that is being read.
	target     *Scenario
	arms       map[string]int
	inSurfaces bool
	// armOpener is the row or list item that holds the arm, where one does.
	armOpener *markdown.Node
}

func (r *scenarioReader) take(f *field) {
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
	case labelNone, labelArm:
	case labelBudgets:
		r.takeBudgets(f)
	case labelReason:
		if b := r.scenario.Surfaces; b != nil && s == r.scenario && b.Surfaces != "" && len(b.Surfaces) < maxRepeatedField {
			b.Surfaces += ", because " + f.text()
		} else if s.Model != nil {
			s.Model.Checker = s.Model.note(&field{label: LabelChecker, line: f.line, pieces: f.pieces}, s.Model.Checker)
		}
	case LabelFalsifies:
		s.Falsifies = append(s.Falsifies, planid.List(s.note(f, ""), "CM")...)
	case LabelCloses:
		s.Closes = append(s.Closes, planid.List(s.note(f, ""), "H")...)
	case LabelTarget:
		s.TargetFiles = append(s.TargetFiles, targetFiles(s.note(f, ""))...)
	case LabelSkeleton:
		if language := skeletonLanguage.FindStringSubmatch(head(f.opener.Text)); language != nil && s.Language == "" {
			s.Language = s.note(&field{label: LabelLanguage, line: f.line, pieces: language[1:]}, "")
		}
		if text := s.note(f, ""); strings.Contains(text, generatedMark) {
			s.Skeletons = append(s.Skeletons, Skeleton{Place: Place{Line: f.line}, Code: strings.Join(f.pieces, "\n")})
		}
	case LabelModelBlock:
		r.inSurfaces = false
		if text := s.note(f, ""); s.Model == nil && sameAs.MatchString(head(text)) && !notApplicable.MatchString(text) {
			s.Model = &ModelBlock{Place: Place{Line: f.line}, Like: planid.List(text, "S")[0]}
		}
	case LabelSurfaceBlock:
		if !notApplicable.MatchString(s.note(f, "")) && f.arm == "" && r.scenario.Surfaces == nil {
			r.target, r.inSurfaces, r.armOpener = r.scenario, true, nil
			r.scenario.note(f, "")
		}
	default:
		r.takeText(f)
	}
}

var sameAs = regexp.MustCompile(`(?i)\b(?:as|see|like|to|from|inherits|reuses)\s+(?:(?:in|for|scenario|arm)\s+)*[*` + "`" + `]*S\d{1,6}\b`)

var (
	skeletonLanguage = regexp.MustCompile(`^(?i)\W*skeleton\W*\(([\w+#]+)\)`)
	budgetTier       = regexp.MustCompile(`(?i)(?:^|[;,.] )[*_]*(smoke|hardening|release)\b[*_]*(?: budget)?[ =–—-]*`)
)

// takeBudgets reads "smoke 1 min; hardening 20 min; release 8 h".
func (r *scenarioReader) takeBudgets(f *field) {
	text := f.text()
	tiers := budgetTier.FindAllStringSubmatchIndex(text, -1)
	for i, at := range tiers {
		end := len(text)
		if i+1 < len(tiers) {
			end = tiers[i+1][0]
		}
		r.takeText(&field{label: scenarioWords[normal(text[at[2]:at[3]])], line: f.line, pieces: []string{text[at[1]:end]}})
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
	if r.armOpener = nil; f.label != LabelModelBlock && (f.opener.Kind == markdown.Row || f.opener.Kind == markdown.Item) {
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
	for _, fence := range f.fences {
		isSkeleton := slices.Contains([]Label{LabelSkeleton, LabelLanguage, LabelTarget}, f.label) ||
			f.label == labelNone && len(r.target.Skeletons) == 0 && (r.target.Has(LabelSkeleton) || r.target.Has(LabelLanguage))
		switch {
		case strings.TrimSpace(fence.Text) == "":
		case isSkeleton || strings.Contains(fence.Text, generatedMark):
			r.target.Skeletons = append(r.target.Skeletons, Skeleton{Place: Place{Line: fence.Line()}, Code: fence.Text + "\n"})
		default:
			f.add(markdown.Code(fence.Text))
		}
	}
}

func (r *scenarioReader) takeText(f *field) {
	s := r.target
	if (s != r.scenario || f.label != LabelNegativeControls) && s.fill(s.slots(), f) {
		return
	}
	if slices.ContainsFunc(new(ModelBlock).slots(), func(s slot) bool { return s.label == f.label }) {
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
	if s = r.scenario; s.Surfaces == nil {
		s.Surfaces = &SurfaceBlock{Place: Place{Line: cmp.Or(s.Fields[LabelSurfaceBlock], f.line)}}
	}
	s.Surfaces.fill(s.Surfaces.slots(), f)
}

func (s *Scenario) slots() []slot {
	return []slot{
		{LabelTechnique, &s.Technique}, {LabelWorkload, &s.Workload}, {LabelFaults, &s.Faults}, {LabelOracle, &s.Oracle},
		{LabelObservability, &s.Observability}, {LabelExpected, &s.Expected}, {LabelCoveredBy, &s.CoveredBy},
		{LabelSmoke, &s.Smoke}, {LabelHardening, &s.Hardening}, {LabelRelease, &s.Release},
		{LabelExitCriteria, &s.ExitCriteria}, {LabelLanguage, &s.Language}, {LabelStatus, &s.Status},
		{LabelNegativeControls, &s.NegativeControl},
	}
}

func (r *scenarioReader) finish(shared map[Label]*field) {
	s := r.scenario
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
		s.Surfaces.Arms = commas(mapped(s.Arms, func(arm Scenario) string { return arm.ID })) // they are written out below it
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

var (
	armStatus = regexp.MustCompile(`(?i)\b(?:not[- ]run|partial[- ]surface)\b`)
	fileName  = regexp.MustCompile(`[^\s,;()\[\]"“”*]*[\pL\d_>]\.[A-Za-z][A-Za-z0-9+]{0,9}\b`)
)

// targetFiles returns the paths in a Target test file field, and none for "one per arm".
func targetFiles(text string) []string {
	var files []string
	for piece, isCode := range markdown.Spans(text) {
		if name := markdown.Plain(piece); isCode && (strings.ContainsAny(name, "./") || piece == text) {
			if id, _ := planid.Cut(name); !planid.IsArm(id) {
				files = append(files, name)
			}
		}
	}
	if files == nil {
		files = slices.DeleteFunc(fileName.FindAllString(markdown.Plain(text), -1), func(name string) bool {
			return name == "e.g" || name == "i.e" || strings.HasPrefix(name, "§")
		})
	}
	return slices.Compact(files)
}

func testFiles(text string) []string {
	return slices.DeleteFunc(targetFiles(text), func(name string) bool { return !strings.Contains(strings.ToLower(name), "test") })
}
