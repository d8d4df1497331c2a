package plantest

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/plan"
)

// Random returns a plan that has no findings. The same seed and size give the same plan.
// It has size claims, each with a hypothesis and a scenario.
func Random(seed uint64, size int) *plan.Plan {
	g := generator{rand.New(rand.NewPCG(seed, 0))}
	p := &plan.Plan{
		Slug: "plan-" + g.name(), Date: "2026-03-02", Mode: pick(g, plan.ChangeScoped, plan.ProjectWide),
		SUT: g.prose(), Change: g.prose(), Author: "model", Status: "draft",
		Architecture: "- " + g.prose() + "\n- " + g.prose(), Scope: g.prose() + "\n\n" + g.prose(), SUTModel: g.prose(),
		ScopeRows: []plan.ScopeRow{{Subject: "`wal/wal.go`", Detail: g.prose()}},
		MissingClaims: []plan.MissingClaim{
			{ID: "M1", Text: g.prose(), Evidence: g.prose(), Action: g.prose()},
		}[:g.IntN(2)],
		Environment: []plan.Requirement{
			{Name: g.prose(), Version: "1.2", Scenarios: []string{"S1"}, Install: g.prose()},
		},
		Residual: []string{g.prose()}, Confidence: g.prose(), NotCovered: []string{g.prose()},
		OpenQuestions: []string{g.prose(), g.prose()},
	}
	for n := range size {
		g.addThread(p, strconv.Itoa(n+1))
	}
	g.addWalk(p)
	techniques := 2 + g.IntN(3)
	if p.Mode == plan.ProjectWide {
		techniques += 3
		p.Inventory = []plan.InventoryRow{
			{Tests: "`wal_test.go`", Subsystem: g.prose(), Invariant: g.prose(), Catches: g.prose()},
		}
	}
	for _, t := range catalog.Default().Techniques[:techniques] {
		p.Techniques = append(p.Techniques, plan.Technique{
			Name: t.Name, Hypotheses: []string{"H1"}, Catches: g.prose(), Reference: t.Reference(), Cost: "hours",
		})
	}
	if g.IntN(2) == 0 {
		g.addStartHere(p)
	}
	return p
}

func (g generator) addStartHere(p *plan.Plan) {
	place := func() plan.Citation { return plan.Citation{Path: "wal/wal.go", Line: 1 + g.IntN(99)} }
	p.StartHere.Leads = []plan.Lead{{Scenario: "S1", Trigger: g.prose(), At: place()}}
	for i, s := range p.Scenarios[:min(len(p.Scenarios), 1+g.IntN(3))] {
		p.StartHere.Warnings = append(p.StartHere.Warnings, plan.Warning{
			ID: "W" + strconv.Itoa(i+1), Text: g.prose(), Scenarios: []string{s.ID},
			At: []plan.Citation{place(), place()}[:g.IntN(3)],
		})
	}
}

func (g generator) prediction() plan.Prediction {
	outcome := func() plan.Outcome { return pick(g, plan.Pass, plan.Fail, "") }
	return plan.Prediction{Change: outcome(), Base: outcome(), Why: pick(g, "", g.prose())}
}

type generator struct{ *rand.Rand }

func pick[T any](g generator, choices ...T) T { return choices[g.IntN(len(choices))] }

var plainWords = strings.Fields(`append batch cache commit compaction cursor digest epoch fence follower frame gossip
heartbeat index journal leader ledger manifest offset page peer quorum record replica segment session snapshot socket
stream term ticket timer token vote window worker writer adopts blocks copies drains flushes holds merges opens reads
renames seals skips splits trims wakes`)

// oddWords would act as Markdown, or as a part of a plan, if Render let them.
var oddWords = []string{
	"a|b", "`x|y`", "`` a`b ``", "*", "_x_", "<b>", "<!--", "-->", "@team", "![i](https://example.com/i.png)", "#",
	"1.", "```", `\`, "&amp;", "é", "世界", "≤", "(so)", "[x]", "Oracle:", "Cost:", "Subsystem:",
	"**bold**", "$x$", "~~", "§7.M", ";", "done.", "N/A",
}

func (g generator) name() string {
	word := func() string { return pick(g, plainWords...) }
	return word() + "_" + word() + "_" + word() + "_" + word()
}

// prose is a sentence as a parsed plan holds it: safe Markdown on one line.
func (g generator) prose() string {
	words := strings.Split(g.name()+"_"+g.name(), "_")
	for range g.IntN(3) {
		words = slices.Insert(words, 1+g.IntN(len(words)-1), pick(g, oddWords...))
	}
	return markdown.Inline(strings.Join(words, " "))
}

// addThread adds a claim and everything that hangs from it.
func (g generator) addThread(p *plan.Plan, n string) {
	category := pick(g, catalog.ClaimCategories()...)
	claims, hypotheses := []string{"C" + n}, []string{"H" + n}
	source := plan.Citation{
		Path: pick(g, "README.md", "wal/write_ahead.go", "docs/a b.md"), Line: 1 + g.IntN(99), AtBase: g.IntN(4) == 0,
		Quote: markdown.Plain(g.prose()),
	}
	p.Claims = append(p.Claims, plan.Claim{
		ID: claims[0], Text: g.prose(), Categories: []string{category},
		Sources: []plan.Citation{source}, Inferred: g.IntN(2) == 0,
	})
	p.Hypotheses = append(p.Hypotheses, plan.Hypothesis{
		ID: hypotheses[0], Title: g.prose(), Claims: claims, Because: g.prose(), Subsystem: g.prose(),
	})
	p.Adequacy = append(p.Adequacy, plan.Adequacy{
		Claims: claims, Threats: g.prose(), Scenarios: []string{"S" + n}, Why: g.prose(),
	})
	if p.Mode == plan.ProjectWide {
		p.Coverage = append(p.Coverage, plan.CoverageRow{
			Claims: claims, Hypotheses: hypotheses, Tests: g.prose(), Verdict: pick(g, "partial", "not covered"),
			Gap:         pick(g, "no test", "shallow test", "oracle too weak", "no fault-injection variant"),
			Recommended: "S" + n,
		})
	}
	s := plan.Scenario{
		ID: "S" + n, Name: g.name(), Falsifies: claims, Closes: hypotheses, Technique: g.prose(), Workload: g.prose(),
		Faults: g.prose(),
		Oracle: "the state equals the model after " + g.prose(), Observability: g.prose(), Prediction: g.prediction(),
		Smoke: "1 min, 1 seed", Hardening: "20 min, 10 seeds", Language: "Go",
		Release: pick(g, "8 h", "not provided — it is one path. Revisit when: a second is added."),
	}
	if catalog.NeedsSurfaces(category) {
		g.addArms(p, &s, category)
	} else {
		addFile(p, &s)
		if catalog.Serious(category) {
			s.Model = g.model()
		}
	}
	p.Scenarios = append(p.Scenarios, s)
}

func addFile(p *plan.Plan, s *plan.Scenario) {
	s.TargetFiles = []string{"wal/auto_" + strings.ReplaceAll(strings.ToLower(s.ID), "/", "_") + "_test.go"}
	header := plan.SkeletonHeader(plan.Dir+"/"+p.Slug+".md", s.ID)
	s.Skeletons = []plan.Skeleton{{Code: "// " + header + "\npackage wal\n\nconst doc = `\n## 9. Open questions\n`\n"}}
}

func (g generator) model() *plan.ModelBlock {
	return &plan.ModelBlock{
		Model: g.prose(), History: g.prose(), Checker: g.prose(), Nemesis: g.prose(), Ambiguous: g.prose(),
		Reduction: g.prose(),
	}
}

func (g generator) addArms(p *plan.Plan, s *plan.Scenario, category string) {
	if category == catalog.Fairness {
		s.Oracle = "worst group's p99 / overall p99 ≤ 2"
	}
	surfaces := []string{"api", "sdk", "export", "console"}[:3+g.IntN(2)]
	var ids []string
	for _, surface := range surfaces {
		arm := plan.Scenario{ID: s.ID + "/" + surface, Oracle: s.Oracle, Model: g.model()}
		addFile(p, &arm)
		s.Arms, ids = append(s.Arms, arm), append(ids, arm.ID)
	}
	s.Surfaces = &plan.SurfaceBlock{
		Surfaces: strings.Join(surfaces, ", "), Operations: g.prose(), Adversarial: g.prose(),
		PositiveControls: g.prose(),
		NegativeControls: g.prose(), DelayedPaths: g.prose(), Observability: g.prose(), Arms: strings.Join(ids, ", "),
	}
	p.Aspects = append(p.Aspects, plan.Aspect{Name: g.prose(), Arms: s.ID, Confidence: "moderate"})
}

func (g generator) addWalk(p *plan.Plan) {
	some := func() []string { return []string{pick(g, p.Hypotheses...).ID} }
	for _, pitfall := range catalog.Default().Pitfalls {
		v := plan.PitfallVerdict{
			Pitfalls: []string{pitfall.ID}, Applies: pick(g, plan.Yes, plan.No, plan.Maybe), Reason: g.prose(),
		}
		if v.Applies != plan.No {
			v.Hypotheses = some()
		}
		if pitfall.Core || g.IntN(2) == 0 {
			p.Pitfalls = append(p.Pitfalls, v)
		}
	}
	for _, category := range catalog.Categories() {
		p.Categories = append(p.Categories, pick(g,
			plan.CategoryCoverage{Category: category, Hypotheses: some()},
			plan.CategoryCoverage{Category: category, NotApplicable: true, Note: g.prose()},
		))
	}
}
