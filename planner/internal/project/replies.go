package project

import (
	"fmt"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/quote"
	"github.com/testplan/testplan/internal/llm"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner/internal/inventory"
	"github.com/testplan/testplan/planner/internal/outline"
)

type citation struct {
	At    string `json:"at"`
	Quote string `json:"quote"`
}

type overviewReply struct {
	Architecture []string `json:"architecture"`
	Aspects      []struct {
		Name   string   `json:"name" enum:"aspect"`
		Text   string   `json:"text"`
		Source citation `json:"source"`
	} `json:"aspects"`
}

type subsystemReply struct {
	Hypotheses []finding `json:"hypotheses"`
}

// finding is a model's hypothesis. Its fields are in the order in which they are best thought through.
type finding struct {
	Where    citation `json:"where"`
	Because  string   `json:"because"`
	Title    string   `json:"title"`
	Pitfall  string   `json:"pitfall" enum:"pitfall"`
	Claim    string   `json:"claim"`
	Category string   `json:"category" enum:"category"`
	Promise  citation `json:"promise"`
	Tests    []string `json:"existing_tests"`
	Gap      string   `json:"gap" enum:"gap"`
	Scenario struct {
		Name      string `json:"name"`
		Technique string `json:"technique" enum:"technique"`
		Workload  string `json:"workload"`
		Faults    string `json:"faults"`
		Oracle    string `json:"oracle"`
	} `json:"scenario"`
}

func (a *Analysis) verify(c citation) (plan.Citation, bool) {
	return quote.Verify(a.Tree, quote.Parse(c.At, c.Quote))
}

func (a *Analysis) adoptOverview(reply *overviewReply) {
	a.architecture = reply.Architecture
	for _, aspect := range reply.Aspects {
		if source, ok := a.verify(aspect.Source); ok && source.Quote != "" {
			a.aspects = append(a.aspects, outline.Aspect{Name: aspect.Name, Text: aspect.Text, Source: source})
		}
	}
}

// adopt takes the findings that point into the subsystem's code. Each replaces the rules' guess at
// the same pitfall there, and takes over the promises that the repository made for it.
func (a *Analysis) adopt(subsystem *inventory.Subsystem, reply *subsystemReply) error {
	const mostFindings = 6
	adopted := 0
	for _, f := range first(reply.Hypotheses, mostFindings) {
		r := a.riskOf(f, subsystem)
		if r == nil || slices.ContainsFunc(a.risks, func(other *risk) bool { return other.key() == r.key() }) {
			continue
		}
		adopted++
		a.risks = slices.DeleteFunc(a.risks, func(guess *risk) bool {
			replaced := !guess.byModel && guess.pitfall.ID == r.pitfall.ID && guess.site.Subsystem == subsystem
			for _, claim := range guess.claims {
				if replaced && !claim.Inferred && !slices.ContainsFunc(r.claims, func(c outline.Claim) bool { return c.Key == claim.Key }) {
					r.claims = append(r.claims, claim)
				}
			}
			return replaced
		})
		a.risks = append(a.risks, r)
	}
	if adopted == 0 && len(reply.Hypotheses) > 0 {
		return fmt.Errorf("%w: it cites no code of %s", llm.ErrBadReply, subsystem.Name)
	}
	return nil
}

// riskOf returns nil for a finding that the repository does not bear out.
func (a *Analysis) riskOf(f finding, subsystem *inventory.Subsystem) *risk {
	where, found := a.verify(f.Where)
	site := a.Survey.FunctionAt(where.Path, where.Line)
	pitfall, known := a.Catalog.Pitfall(f.Pitfall)
	if !found || !known || site == nil || site.Subsystem != subsystem || strings.TrimSpace(f.Title) == "" || strings.TrimSpace(f.Because) == "" {
		return nil
	}
	r := &risk{pitfall: pitfall, site: site, line: where.Line, title: f.Title, because: f.Because, byModel: true, claims: []outline.Claim{a.claimOf(f, site)}}
	r.coverage = a.confirm(r, f)
	if s := f.Scenario; strings.TrimSpace(s.Workload) != "" && strings.TrimSpace(s.Oracle) != "" {
		r.scenario = &outline.Scenario{Name: s.Name, Technique: s.Technique, Workload: s.Workload, Faults: s.Faults, Oracle: s.Oracle}
	}
	return r
}

func (a *Analysis) claimOf(f finding, site *inventory.Function) outline.Claim {
	source, found := a.verify(f.Promise)
	if !found || source.Quote == "" {
		source = site.Place()
		source.Quote = site.Name
		return outline.Claim{Key: f.Claim, Text: f.Claim, Categories: []string{f.Category}, Source: source, Inferred: true}
	}
	for _, known := range a.Evidence.Claims {
		if known.Source.Path == source.Path && known.Source.Line == source.Line {
			return documented(known)
		}
	}
	// Code implies a promise. Only a document or a comment makes one.
	inferred := a.Survey.FunctionAt(source.Path, source.Line) != nil
	return outline.Claim{Key: f.Claim, Text: f.Claim, Categories: []string{f.Category}, Source: source, Inferred: inferred}
}

// confirm holds a model's verdict to the survey: it may cite only tests that reach the code, and
// may not call code untested that some test reaches.
func (a *Analysis) confirm(r *risk, f finding) coverage {
	cited := slices.DeleteFunc(a.matches(r.pitfall, r.site), func(m match) bool {
		return !slices.ContainsFunc(f.Tests, func(name string) bool { return strings.Trim(name, "` ") == m.Name })
	})
	said := gap(slices.Index(gapKinds, f.Gap))
	if len(cited) > 0 {
		return coverage{min(said, shallow), first(cited, mostCited)}
	}
	byRules := a.judge(r)
	if byRules.gap != noTest {
		byRules.gap = shallow
	}
	return byRules
}

// GiveUp drops the parts that failed the self-check. A model's scenario gives way to the pitfall's
// own, and that to none.
func (a *Analysis) GiveUp(faults []outline.Problem) {
	faulty := func(kind outline.Kind, key string) bool {
		return slices.ContainsFunc(faults, func(p outline.Problem) bool { return p.Kind == kind && p.Key == key })
	}
	for _, r := range a.risks {
		if r.claims = slices.DeleteFunc(r.claims, func(c outline.Claim) bool { return faulty(outline.KindClaim, c.Key) }); len(r.claims) == 0 {
			r.claims = []outline.Claim{inferredClaim(r.pitfall, r.site)}
		} else if faulty(outline.KindScenario, r.key()) {
			r.unwritable, r.scenario = r.scenario == nil, nil
		}
	}
}
