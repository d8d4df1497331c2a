package model

import (
	"context"
	"slices"
	"strconv"

	"github.com/testplan/testplan/planner/internal/dossier"
	"github.com/testplan/testplan/planner/internal/outline"
)

// outline puts together what the steps have found.
func (d *Drafter) outline(ctx context.Context) *outline.Outline {
	o := &outline.Outline{
		Topic:        d.design.Topic,
		Architecture: slices.Clone(first(d.system.Architecture, 4)),
		BlastRadius:  d.design.BlastRadius,
		NotCovered:   slices.Clone(d.caveats),
		Questions:    slices.Clone(d.design.Questions),
	}
	for _, a := range d.system.Aspects {
		o.Aspects = append(o.Aspects, outline.Aspect{Name: a.Name, Text: a.Text, Source: d.citation(a.Source)})
	}
	for _, c := range d.design.Claims {
		o.Claims = append(o.Claims, outline.Claim{
			Key: c.ID, Text: c.Text, Categories: c.Categories, Source: d.citation(c.Source), Inferred: c.Inferred,
		})
	}
	for _, m := range d.design.Missing {
		o.Missing = append(o.Missing, outline.MissingClaim{Behaviour: m.Behaviour, Source: d.citation(m.Source), Action: m.Action})
	}
	for i, s := range d.design.Scenarios {
		key := scenarioKey(i)
		o.Hypotheses = append(o.Hypotheses, outline.Hypothesis{
			Key: key, Title: s.Hypothesis, Claims: s.Claims, Because: s.Because,
			Where: d.citations(first(s.Where, maxCitations)), Pitfalls: s.Pitfalls,
		})
		o.Scenarios = append(o.Scenarios, s.outline(key))
	}
	if d.warning != nil {
		o.Warning = &outline.Warning{Scenario: scenarioKey(0), Text: d.warning.Reason, Chain: d.warning.verified}
	}
	d.groundNames(ctx, prose(o))
	if len(d.omitted) > 0 {
		o.NotCovered = append(o.NotCovered, "Evidence that did not fit the model's budget: "+dossier.Enumerate(d.omitted, 4)+".")
	}
	return o
}

// scenarioKey is the key of a scenario, and of its hypothesis.
func scenarioKey(index int) string { return "scenario " + strconv.Itoa(index+1) }

func (s scenario) outline(key string) outline.Scenario {
	out := outline.Scenario{
		Key: key, Name: s.Name, Hypotheses: []string{key}, Trigger: s.Trigger, Technique: s.Technique,
		Workload: s.Workload, Faults: s.Faults, Oracle: s.Oracle, Model: s.Model, Landing: s.Landing,
		Expected: outline.Expected{Change: outcome(s.OnChange), Base: outcome(s.OnBase), Why: s.Why},
	}
	// The author's tests pass, so none of them runs a scenario that fails.
	if s.OnChange != fails {
		out.CoveredBy = s.CoveredBy
	}
	for _, b := range first(s.Boundary, 1) {
		out.Boundary = &outline.Boundary{
			Inputs: b.Inputs, PositiveControls: b.MustSucceed, NegativeControls: b.MustBeDenied, DelayedPaths: b.DelayedPaths,
		}
		for _, a := range first(b.Arms, 5) {
			out.Boundary.Arms = append(out.Boundary.Arms, outline.Arm(a))
		}
	}
	return out
}

func outcome(word string) outline.Outcome {
	if word == unknown {
		return outline.Unknown
	}
	return outline.Outcome(word)
}

// prose points to every sentence that the model wrote.
func prose(o *outline.Outline) []*string {
	texts := []*string{&o.BlastRadius}
	for _, list := range [][]string{o.Architecture, o.Questions} {
		for i := range list {
			texts = append(texts, &list[i])
		}
	}
	for i := range o.Aspects {
		texts = append(texts, &o.Aspects[i].Text)
	}
	for i := range o.Claims {
		texts = append(texts, &o.Claims[i].Text)
	}
	for i := range o.Missing {
		texts = append(texts, &o.Missing[i].Behaviour, &o.Missing[i].Action)
	}
	for i := range o.Hypotheses {
		texts = append(texts, &o.Hypotheses[i].Title, &o.Hypotheses[i].Because)
	}
	for i := range o.Scenarios {
		s := &o.Scenarios[i]
		texts = append(texts, &s.Trigger, &s.Workload, &s.Faults, &s.Oracle, &s.Landing, &s.Expected.Why)
		if b := s.Boundary; b != nil {
			texts = append(texts, &b.Inputs, &b.PositiveControls, &b.NegativeControls, &b.DelayedPaths)
			for j := range b.Arms {
				texts = append(texts, &b.Arms[j].Operations, &b.Arms[j].Oracle)
			}
		}
	}
	if o.Warning != nil {
		texts = append(texts, &o.Warning.Text)
	}
	return texts
}
