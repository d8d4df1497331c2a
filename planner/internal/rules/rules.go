// Package rules is the drafter that needs no model.
package rules

import (
	"context"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/evidence"
	"github.com/testplan/testplan/internal/markdown"
	"github.com/testplan/testplan/internal/source"
	"github.com/testplan/testplan/planner/internal/outline"
)

// Input is a change and what the repository says about it.
type Input struct {
	Scope      *diffscope.Scope
	Head, Base *source.Tree
	Evidence   *evidence.Evidence
	Catalog    *catalog.Catalog
	Notes      []string
}

// Draft outlines a plan from the scope's likeliest pitfalls.
func Draft(_ context.Context, in Input) *outline.Outline {
	name, at := "the change", evidence.Citation{}
	if len(in.Scope.Symbols) > 0 {
		symbol := in.Scope.Symbols[0]
		name, at = markdown.Code(symbol.Name), evidence.Citation{Path: symbol.Path, Line: symbol.Line, AtBase: symbol.Status == "deleted"}
	}
	o := &outline.Outline{}
	for _, id := range append(in.Scope.Pitfalls[:len(in.Scope.Pitfalls):len(in.Scope.Pitfalls)], "error-swallowed") {
		p, ok := in.Catalog.Pitfall(id)
		if !ok || len(o.Scenarios) == 2 {
			continue
		}
		key := "rule " + id
		o.Claims = append(o.Claims, outline.Claim{Key: key, Text: p.Promise, Categories: p.ClaimCategories[:1], Source: at, Inferred: true})
		o.Hypotheses = append(o.Hypotheses, outline.Hypothesis{
			Key: key, Title: catalog.Fill(p.Hypothesis, name), Claims: []string{key}, Because: name + " changed",
			Where: []evidence.Citation{at}, Pitfalls: []string{id},
		})
		o.Scenarios = append(o.Scenarios, outline.Scenario{
			Key: key, Name: p.Scenario, Hypotheses: []string{key}, Trigger: catalog.Fill(p.Faults, name),
			Workload: catalog.Fill(p.Workload, name), Faults: catalog.Fill(p.Faults, name), Oracle: catalog.Fill(p.Oracle, name),
		})
	}
	return o
}
