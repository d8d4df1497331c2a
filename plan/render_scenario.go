package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/planning/markdown"
)

const (
	perArm          = "one per arm"
	noModelBlock    = "not applicable (no gated claim category falsified)"
	noSurfacesBlock = "not applicable (no boundary or fairness claim falsified)"
)

// scenario shows what a reviewer judges a scenario by, and folds what only its author needs.
func (w *writer) scenario(s *Scenario) {
	w.add(joinNonEmpty(": ", "### Scenario "+markdown.Text(s.ID), markdown.Text(s.Name)))
	w.judged(s)
	w.folded("Budgets, skeleton and checker", func() {
		w.runningDetails(s)
		switch {
		case s.Model != nil:
			w.modelBlock(s.Model)
		case len(s.Arms) > 0:
			w.add(bold(LabelModelBlock) + " " + perArm)
		default:
			w.add(bold(LabelModelBlock) + " " + noModelBlock)
		}
		if s.Surfaces == nil {
			w.add(bold(LabelSurfaceBlock) + " " + noSurfacesBlock)
		}
	})
	if s.Surfaces != nil {
		block := *s.Surfaces
		block.Arms = cmp.Or(block.Arms, s.armList())
		w.add("**" + string(LabelSurfaceBlock) + "**")
		w.fields(values(block.slots())...)
	}
	for i := range s.Arms {
		w.arm(&s.Arms[i])
	}
}

func (w *writer) arm(arm *Scenario) {
	w.add(joinNonEmpty(": ", "#### Arm "+markdown.Text(arm.ID), markdown.Text(arm.Name)))
	w.judged(arm)
	w.folded("Skeleton and checker", func() {
		w.runningDetails(arm)
		if arm.Model != nil {
			w.modelBlock(arm.Model)
		}
	})
}

// judged writes one list: what a reviewer judges a scenario by, and what its tests did.
func (w *writer) judged(s *Scenario) {
	results := mapped(s.Results, func(r Result) string { return "- " + r.field() })
	w.add(append(fieldLines(s.judgedFields()), results...)...)
}

func (s *Scenario) judgedFields() []labelled {
	return []labelled{
		{LabelDeclined, s.Declined},
		{LabelFalsifies, commas(s.Falsifies)}, {LabelCloses, commas(s.Closes)}, {LabelTechnique, s.Technique},
		{LabelWorkload, s.Workload}, {LabelFaults, s.Faults}, {LabelOracle, s.Oracle},
		{LabelNegativeControls, s.NegativeControl}, {LabelExpected, s.Expected}, {LabelCoveredBy, s.CoveredBy},
		{LabelStatus, s.Status},
	}
}

func (w *writer) runningDetails(s *Scenario) {
	targets := commas(mapped(s.TargetFiles, markdown.Code))
	if targets == "" && len(s.Arms) > 0 {
		targets = perArm
	}
	w.fields(
		labelled{LabelObservability, s.Observability},
		labelled{LabelSmoke, s.Smoke}, labelled{LabelHardening, s.Hardening}, labelled{LabelRelease, s.Release},
		labelled{LabelExitCriteria, s.ExitCriteria},
		labelled{LabelTarget, targets}, labelled{LabelLanguage, s.Language},
	)
	if len(s.Skeletons) > 0 {
		w.add(bold(LabelSkeleton))
	}
	for _, skeleton := range s.Skeletons {
		w.add(markdown.Fence(strings.ReplaceAll(strings.ToLower(s.Language), "++", "pp"), skeleton.Code))
	}
}

func (w *writer) modelBlock(block *ModelBlock) {
	if block.Like == "" {
		w.add("**" + string(LabelModelBlock) + "**")
	} else {
		w.add(bold(LabelModelBlock) + " as " + markdown.Text(block.Like))
	}
	w.fields(values(block.slots())...)
}

// slot ties a label to the field that holds its text, for reading and writing alike.
type slot struct {
	label Label
	text  *string
}

func hasSlot(slots []slot, label Label) bool {
	return slices.ContainsFunc(slots, func(s slot) bool { return s.label == label })
}

func values(slots []slot) []labelled {
	return mapped(slots, func(s slot) labelled { return labelled{s.label, *s.text} })
}

func (m *ModelBlock) slots() []slot {
	return []slot{
		{LabelModel, &m.Model}, {LabelHistory, &m.History}, {LabelChecker, &m.Checker},
		{LabelNemesis, &m.Nemesis}, {LabelAmbiguous, &m.Ambiguous}, {LabelReduction, &m.Reduction},
	}
}

func (b *SurfaceBlock) slots() []slot {
	return []slot{
		{LabelSurfaces, &b.Surfaces}, {LabelOperations, &b.Operations}, {LabelAdversarial, &b.Adversarial},
		{LabelPositiveControls, &b.PositiveControls}, {LabelNegativeControls, &b.NegativeControls},
		{LabelDelayedPaths, &b.DelayedPaths}, {LabelObservabilityPaths, &b.Observability}, {LabelArms, &b.Arms},
	}
}
