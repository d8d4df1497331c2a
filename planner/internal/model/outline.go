package model

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/testplan/testplan/internal/planning/dossier"
	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/internal/planning/planid"
	"github.com/testplan/testplan/internal/take"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner/internal/outline"
)

// outline puts together what the steps have found.
func (d *Drafter) outline(ctx context.Context) *outline.Outline {
	o := &outline.Outline{
		Topic:        d.design.Topic,
		Architecture: slices.Clone(take.First(d.design.Architecture, 4)),
		Aspects:      d.design.OutlineAspects(d.dossier),
		BlastRadius:  d.design.BlastRadius,
		NotCovered:   slices.Clone(d.caveats),
		Questions:    slices.Clone(d.design.Questions),
		Untested:     slices.Clone(d.design.Untested),
		Suspected:    slices.Clone(d.suspected),
		RuledOut:     slices.Clone(d.design.RuledOut),
	}
	for _, r := range d.design.Residual {
		o.Residual = append(o.Residual, outline.Residual{What: r.What, Revisit: revisit(r.Revisit)})
	}
	for _, c := range d.design.Claims {
		o.Claims = append(o.Claims, outline.Claim{
			Key: c.ID, Text: c.Text, Categories: c.Categories,
			Source: d.dossier.Citation(c.Source), Inferred: c.Inferred,
		})
	}
	for _, m := range d.design.Missing {
		o.Missing = append(o.Missing, outline.MissingClaim{
			Behaviour: m.Behaviour, Source: d.dossier.Citation(m.Source), Action: m.Action,
		})
	}
	for i, s := range d.design.Scenarios {
		key := scenarioKey(i)
		o.Hypotheses = append(o.Hypotheses, outline.Hypothesis{
			Key: key, Title: s.Hypothesis, Claims: s.Claims, Because: s.Because,
			Where: d.dossier.Citations(take.First(s.Where, maxCitations)), Pitfalls: s.Pitfalls, Categories: s.Areas,
		})
		o.Scenarios = append(o.Scenarios, s.scenario(key))
		if w := s.warning; w != nil {
			o.Warnings = append(o.Warnings, outline.Warning{
				ID: w.ID, Scenario: key, Also: d.repeating(w), Text: w.Text, Chain: w.Chain,
			})
		}
	}
	o.Homes = d.homes(ctx)
	o.Unfound = slices.Concat(d.unfound, d.dossier.Ground(ctx, o.Prose()))
	slices.Sort(o.Unfound)
	o.Unfound = slices.Compact(o.Unfound)
	for _, text := range o.Prose() {
		*text = quoteIDs(*text)
	}
	if len(d.omitted) > 0 {
		omitted := dossier.Enumerate(d.omitted, 4)
		o.NotCovered = append(o.NotCovered, "Evidence that did not fit the model's budget: "+omitted+".")
		o.NotCovered = slices.Compact(o.NotCovered)
	}
	return o
}

// repeating returns the keys of the other scenarios that show a warning.
func (d *Drafter) repeating(w *outline.Warning) []string {
	var keys []string
	for i, s := range d.design.Scenarios {
		if s.repeats == w {
			keys = append(keys, scenarioKey(i))
		}
	}
	return keys
}

// homes finds the helpers, harnesses and tests that the scenarios name.
func (d *Drafter) homes(ctx context.Context) map[string]string {
	const mostNeeds = 6
	homes := map[string]string{}
	for _, s := range d.design.Scenarios {
		for _, name := range append([]string{s.StartFrom}, take.First(s.Needs, mostNeeds)...) {
			if _, asked := homes[name]; !asked {
				homes[name] = d.dossier.Home(ctx, name)
			}
		}
	}
	maps.DeleteFunc(homes, func(_, home string) bool { return home == "" })
	return homes
}

// quoteIDs keeps a model's S3, a store or a server, from being checked and renumbered as a scenario's id.
// A model is shown no ids, so it never means one.
func quoteIDs(text string) string {
	var out strings.Builder
	isQuoted := func() bool { return strings.Count(out.String(), "“") > strings.Count(out.String(), "”") }
	for piece, isCode := range markdown.Spans(text) {
		mentions := planid.Find(piece)
		if isCode {
			id, rest := planid.Cut(strings.Trim(piece, "`"))
			mentions = nil
			if id != "" && rest == "" {
				mentions = []planid.Mention{{End: len(piece)}}
			}
		}
		done := 0
		for _, m := range mentions {
			out.WriteString(piece[done:m.Start])
			done = m.Start
			if !isQuoted() {
				out.WriteString("“" + piece[m.Start:m.End] + "”")
				done = m.End
			}
		}
		out.WriteString(piece[done:])
	}
	return out.String()
}

var occasion = regexp.MustCompile(`(?i)^(if|when|whenever|once|before|after|on|upon|at|with)\b`)

// revisit makes a sentence of an occasion, such as "If the format changes".
func revisit(text string) string {
	if !occasion.MatchString(text) {
		return text
	}
	return "Revisit " + strings.ToLower(text[:1]) + text[1:]
}

// scenarioKey is the key of a scenario, and of its hypothesis.
func scenarioKey(index int) string { return "scenario " + strconv.Itoa(index+1) }

func (p proposal) scenario(key string) outline.Scenario {
	s := outline.Scenario{
		Key: key, Hypotheses: []string{key}, Procedure: p.Clone(), Discipline: p.Discipline,
		Expected: plan.Prediction{Change: outcomes[p.OnChange], Base: outcomes[p.OnBase], Why: p.Why},
		Adequacy: p.Adequacy, Needs: p.Needs, Deterministic: p.Deterministic, StartFrom: p.StartFrom,
	}
	// The author's tests pass, so none of them runs a scenario that fails.
	if p.OnChange != fails {
		s.CoveredBy = p.CoveredBy
	}
	return s
}

// outcomes has no entry for unknown, which is the zero outcome.
var outcomes = map[string]plan.Outcome{passes: plan.Pass, fails: plan.Fail}
