package checks

import (
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/plan"
)

// defect is one fault that can be put into any valid plan, in as many places as the plan has for it.
type defect struct {
	name, rule string
	severity   Severity
	inject     func(*victim)
}

var defects = []defect{
	{"section deleted", "missing-section", Error, func(v *victim) {
		v.eachSection(func(_ plan.SectionID, first, end int) { v.splice(first, end) })
	}},
	{"section emptied", "missing-section", Error, func(v *victim) {
		v.eachSection(func(_ plan.SectionID, first, end int) { v.splice(first+1, end, "") })
	}},
	{"long summary", "architecture-length", Warning, func(v *victim) {
		v.appendTo(plan.SectionArchitecture, strings.Repeat("- One more component.\n", 30))
	}},
	{"unknown claim", "unknown-reference", Error, func(v *victim) {
		for _, s := range v.ScenariosAndArms() {
			v.sub(s.Fields[plan.LabelFalsifies], `C\d+`, "C77, $0")
		}
		for _, h := range v.Hypotheses {
			v.sub(h.LineOf(plan.LabelCouldFalsify), `\bC\d+`, "C77, $0")
		}
	}},
	{"mistyped hypothesis", "unknown-reference", Error, func(v *victim) {
		for _, s := range v.Scenarios {
			v.sub(s.Fields[plan.LabelCloses], `\bH\d+([^\d–-]|$)`, "H77$1")
		}
	}},
	{"unknown scenario", "unknown-reference", Error, func(v *victim) { v.appendTo(plan.SectionAdequacy, "S77 adds to this.") }},
	{"claim defined twice", "unknown-reference", Error, func(v *victim) {
		for _, c := range v.Claims {
			v.splice(c.Line, c.Line, v.line(c.Line))
		}
	}},
	{"made-up category", "claim-category", Error, func(v *victim) {
		for _, c := range v.Claims {
			v.sub(c.Line, `(?i)(\| C\d+ \|.*?[^\\]\| |\*\* \()(?:`+strings.Join(catalog.ClaimCategories(), "|")+`)\b[^|)]*`, "${1}Quality ")
		}
	}},
	{"untied hypothesis", "hypothesis-without-claim", Error, func(v *victim) {
		for _, h := range v.Hypotheses {
			v.sub(h.LineOf(plan.LabelCouldFalsify), `\bC\d+(?:, C\d+)*`, "")
		}
	}},
	{"hypothesis left open", "hypothesis-without-scenario", Error, func(v *victim) {
		v.appendTo(plan.SectionHypotheses, "H77. **A timer fires twice**\n- Could falsify: C1")
	}},
	{"pitfall skipped", "pitfall-walk", Error, func(v *victim) {
		for _, verdict := range v.Pitfalls {
			if extra, known := catalog.Default().Pitfall(verdict.Pitfalls[0]); (!known || extra.Core) && v.isRow(verdict.Line) {
				v.splice(verdict.Line, verdict.Line+1)
			}
		}
	}},
	{"pitfall with no hypothesis", "pitfall-walk", Error, func(v *victim) {
		for _, verdict := range v.Pitfalls {
			v.sub(verdict.Line, `\| (?:y|n|maybe) \|.*`, "| y | it could happen |")
		}
	}},
	{"category skipped", "category-coverage", Error, func(v *victim) {
		for _, c := range v.Categories {
			if c.Category == "liveness" {
				v.sub(c.Line, `(?i)(?:\| )?\bliveness (?:H[^;]*; |\|.*|— N/A.*?\. )|liveness(?: and|,) |, liveness`, "")
			}
		}
	}},
	{"claim with no row", "coverage-matrix", Error, func(v *victim) {
		for _, row := range v.Coverage {
			if !slices.ContainsFunc(v.Coverage, func(r plan.CoverageRow) bool { return r.Line != row.Line && slices.Contains(r.Claims, row.Claims[0]) }) {
				v.splice(row.Line, row.Line+1)
			}
		}
	}},
	{"made-up verdict or gap", "coverage-matrix", Error, func(v *victim) {
		for _, row := range v.Coverage {
			v.sub(row.Line, `\| `+regexp.QuoteMeta(row.Verdict)+` \|`, "| mostly fine |")
			v.sub(row.Line, `\| `+regexp.QuoteMeta(row.Gap)+`( \|[^|]*\|)$`, "| flaky$1")
		}
	}},
	{"technique with no reference", "technique-reference", Error, func(v *victim) {
		for _, t := range v.Techniques {
			v.sub(t.LineOf(plan.LabelSource), "\\[references/.*\\)|`?references/[\\w.-]+`?", "")
		}
	}},
	{"one technique", "technique-count", Warning, func(v *victim) {
		v.eachSection(func(id plan.SectionID, _, end int) {
			if id == plan.SectionTechniques {
				v.splice(v.Techniques[1].Line, end, "")
			}
		})
	}},
	{"field deleted", "scenario-fields", Error, func(v *victim) {
		for _, s := range v.Scenarios {
			for _, label := range []plan.Label{
				plan.LabelFalsifies, plan.LabelCloses, plan.LabelTechnique, plan.LabelWorkload, plan.LabelFaults,
				plan.LabelOracle, plan.LabelObservability, plan.LabelSmoke, plan.LabelHardening, plan.LabelTarget,
			} {
				if !anyArm(&s, func(arm *plan.Scenario) bool { return arm.Has(label) }) {
					v.drop(s.Place, label)
				}
			}
			for _, arm := range s.Arms {
				v.drop(arm.Place, plan.LabelOracle)
				v.drop(arm.Place, plan.LabelTarget)
			}
		}
	}},
	{"field put off", "scenario-fields", Error, func(v *victim) {
		for _, s := range v.Scenarios {
			v.set(s.Place, plan.LabelFaults, s.Faults, "TBD")
			v.set(s.Place, plan.LabelSmoke, s.Smoke, "")
		}
	}},
	{"vague oracle", "vague-oracle", Error, func(v *victim) {
		for i, s := range v.ScenariosAndArms() {
			v.set(s.Place, plan.LabelOracle, s.Oracle, []string{"logs look fine", "No leaks.", "no unauthorised access"}[i%3])
		}
	}},
	{"weak hardening", "budget-order", Warning, func(v *victim) {
		for _, s := range v.Scenarios {
			v.set(s.Place, plan.LabelHardening, s.Hardening, s.Smoke)
		}
	}},
	{"no release budget", "release-budget", Error, func(v *victim) {
		for _, s := range v.Scenarios {
			v.drop(s.Place, plan.LabelRelease)
			for _, value := range []string{"", "TBD", "see §6b", "not provided", "not provided — too slow."} {
				v.set(s.Place, plan.LabelRelease, s.Release, value)
			}
		}
	}},
	{"header cut", "skeleton-header", Error, func(v *victim) {
		for _, s := range v.ScenariosAndArms() {
			for _, skeleton := range s.Skeletons {
				for _, part := range []string{`AUTO-GENERATED`, `\S+\.md`, `\bS\d+`} {
					v.sub(skeleton.Line+1, part, "")
				}
			}
		}
	}},
	{"model field deleted", "model-block", Error, func(v *victim) {
		for _, s := range v.ScenariosAndArms() {
			if s.Model != nil {
				for _, f := range modelFields(s.Model) {
					v.drop(s.Model.Place, f.label)
				}
				v.set(s.Model.Place, plan.LabelChecker, s.Model.Checker, "TBD")
			}
		}
	}},
	{"model block declined", "model-block", Error, func(v *victim) {
		for _, s := range v.ScenariosAndArms() {
			if s.Model != nil && s.Has(plan.LabelModelBlock) {
				v.splice(s.Model.Line, s.Model.LineOf(plan.LabelReduction)+1, "**§7.M:** not applicable (no gated claim category falsified)")
			}
		}
	}},
	{"surface field deleted", "surface-block", Error, func(v *victim) {
		v.eachSurfaceBlock(func(_ *plan.Scenario, b *plan.SurfaceBlock) {
			for _, label := range []plan.Label{
				plan.LabelSurfaces, plan.LabelOperations, plan.LabelAdversarial, plan.LabelPositiveControls, plan.LabelDelayedPaths, plan.LabelObservabilityPaths,
			} {
				v.drop(b.Place, label)
			}
			v.set(b.Place, plan.LabelSurfaces, b.Surfaces, "the API and the SDK")
		})
	}},
	{"no negative controls", "negative-controls", Error, func(v *victim) {
		v.eachSurfaceBlock(func(s *plan.Scenario, b *plan.SurfaceBlock) {
			if v.falsifies(s, catalog.Boundary) {
				v.drop(b.Place, plan.LabelNegativeControls)
				v.set(b.Place, plan.LabelNegativeControls, b.NegativeControls, "none")
			}
		})
	}},
	{"overall figure for fairness", "fairness-formula", Error, func(v *victim) {
		v.eachSurfaceBlock(func(s *plan.Scenario, _ *plan.SurfaceBlock) {
			if v.falsifies(s, catalog.Fairness) && len(s.Arms) == 0 {
				v.set(s.Place, plan.LabelOracle, s.Oracle, "the overall p99 is under 50 ms")
			}
		})
	}},
	{"many surfaces in one file", "split-arms", Error, func(v *victim) {
		for _, s := range v.Scenarios {
			if len(s.TargetFiles) == 1 && len(s.Arms) == 0 {
				v.sub(s.Line, regexp.QuoteMeta(s.Name), "reads_agree_across_all_surfaces")
			}
		}
	}},
	{"boundary in the name", "name-promises-surfaces", Error, func(v *victim) {
		for _, s := range v.Scenarios {
			if s.Surfaces == nil {
				v.sub(s.Line, regexp.QuoteMeta(s.Name), "shard_failure_is_contained")
			}
		}
	}},
	{"claim not argued", "adequacy", Error, func(v *victim) {
		if last := v.Claims[len(v.Claims)-1]; v.Mode == plan.ChangeScoped {
			v.splice(last.Line+1, last.Line+1, "| C77 | Restarts are quick | Liveness | the design notes | no |")
		}
	}},
	{"no aspect table", "aspect-table", Error, func(v *victim) {
		if len(v.Aspects) > 0 {
			v.splice(v.Aspects[0].Line-2, v.Aspects[len(v.Aspects)-1].Line+1)
		}
	}},
	{"untested arm", "undisclosed-surface", Error, func(v *victim) {
		v.eachSurfaceBlock(func(s *plan.Scenario, b *plan.SurfaceBlock) {
			if v.falsifies(s, catalog.Boundary) {
				v.set(b.Place, plan.LabelArms, b.Arms, s.ID+"/billing (NOT-RUN), "+b.Arms)
			}
		})
	}},
}
