package project

import (
	"fmt"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/llm"
	"github.com/testplan/testplan/internal/planning/dossier"
	"github.com/testplan/testplan/internal/take"
	"github.com/testplan/testplan/planner/internal/inventory"
	"github.com/testplan/testplan/planner/internal/outline"
)

type subsystemReply struct {
	Hypotheses []finding `json:"hypotheses"`
}

// finding is a model's hypothesis. Its fields are in the order in which they are best thought through.
type finding struct {
	Where    dossier.Cited     `json:"where"`
	Because  string            `json:"because"`
	Standing string            `json:"standing" enum:"standing"`
	Title    string            `json:"title"`
	Pitfall  string            `json:"pitfall" enum:"pitfall"`
	Claim    string            `json:"claim"`
	Category string            `json:"category" enum:"category"`
	Promise  dossier.Cited     `json:"promise"`
	Tests    []string          `json:"existing_tests"`
	Gap      string            `json:"gap" enum:"gap"`
	Scenario outline.Procedure `json:"scenario"`
}

func (reply *subsystemReply) prose() []*string {
	var texts []*string
	for i := range reply.Hypotheses {
		f := &reply.Hypotheses[i]
		texts = append(append(texts, &f.Title, &f.Because, &f.Claim), f.Scenario.Prose()...)
	}
	return texts
}

// adopt takes the findings that point into the subsystem's code.
func (a *review) adopt(subsystem *inventory.Subsystem, reply *subsystemReply) error {
	const mostFindings = 6
	adopted := 0
	for _, f := range take.First(reply.Hypotheses, mostFindings) {
		r := a.riskOf(f, subsystem)
		if r == nil || slices.ContainsFunc(a.risks, func(other *risk) bool { return other.key() == r.key() }) {
			continue
		}
		adopted++
		a.risks = append(a.risks, r)
	}
	if adopted == 0 && len(reply.Hypotheses) > 0 {
		return fmt.Errorf("%w: it cites no code of %s", llm.ErrBadReply, subsystem.Name)
	}
	return nil
}

// riskOf returns nil for a finding that the repository does not bear out.
func (a *review) riskOf(f finding, subsystem *inventory.Subsystem) *risk {
	where, found := a.dossier.Verify(f.Where)
	site := a.Inventory.FunctionAt(where.Path, where.Line)
	pitfall, known := a.Catalog.Pitfall(f.Pitfall)
	explained := strings.TrimSpace(f.Title) != "" && strings.TrimSpace(f.Because) != ""
	if !found || !known || site == nil || site.Subsystem != subsystem || !explained {
		return nil
	}
	r := &risk{
		pitfall: pitfall, site: site, line: where.Line, title: f.Title, because: f.Because,
		claims: []outline.Claim{a.claimOf(f, site)}, remoteness: slices.Index(standings, f.Standing),
	}
	r.coverage = a.confirm(r, f)
	if s := f.Scenario; strings.TrimSpace(s.Workload) != "" && strings.TrimSpace(s.Oracle) != "" {
		r.scenario = &outline.Scenario{Procedure: s}
	}
	return r
}

func (a *review) claimOf(f finding, site *inventory.Function) outline.Claim {
	claim := outline.Claim{Key: f.Claim, Text: f.Claim, Categories: []string{f.Category}}
	source, found := a.dossier.Verify(f.Promise)
	if !found || source.Quote == "" {
		claim.Source, claim.Inferred = site.Place(), true
		claim.Source.Quote = site.Name
		return claim
	}
	for _, known := range a.Evidence.Claims {
		if known.Source.Path == source.Path && known.Source.Line == source.Line {
			return documented(known)
		}
	}
	// The model worded this one to fit its hypothesis, so it may say more than its source does.
	claim.Source, claim.Inferred = source, true
	return claim
}

// confirm holds a model's verdict to the inventory: it may cite only tests that reach the code, and
// may not call code untested that some test reaches.
func (a *Analysis) confirm(r *risk, f finding) coverage {
	cited := slices.DeleteFunc(a.matches(r.pitfall, r.site), func(m match) bool {
		return !slices.ContainsFunc(f.Tests, func(name string) bool { return strings.Trim(name, "` ") == m.Name })
	})
	said := gap(slices.Index(gapKinds, f.Gap))
	if len(cited) > 0 {
		return coverage{gap: min(said, shallow), tests: take.First(cited, mostCited), chosen: true}
	}
	nearest := take.First(a.matches(r.pitfall, r.site), mostCited)
	if len(nearest) == 0 {
		return coverage{gap: noTest}
	}
	return coverage{gap: shallow, tests: nearest}
}

// GiveUp drops the parts that failed the self-check. A model's scenario gives way to the pitfall's
// own, and that to none.
func (a *Analysis) GiveUp(faults []outline.Problem) {
	faulty := func(kind outline.Kind, key string) bool {
		return slices.ContainsFunc(faults, func(p outline.Problem) bool { return p.Kind == kind && p.Key == key })
	}
	for _, r := range a.risks {
		r.claims = slices.DeleteFunc(r.claims, func(c outline.Claim) bool { return faulty(outline.KindClaim, c.Key) })
		if faulty(outline.KindScenario, r.key()) {
			r.unwritable, r.scenario = r.scenario == nil, nil
		}
	}
	a.risks = slices.DeleteFunc(a.risks, func(r *risk) bool { return len(r.claims) == 0 })
}
