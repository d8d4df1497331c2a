package model

import (
	"github.com/testplan/testplan/internal/planning/dossier"
	"github.com/testplan/testplan/planner/internal/outline"
)

// Overview is a model's description of the system, for the plan of a change or of a project.
type Overview struct {
	Architecture []string `json:"architecture"`
	Aspects      []aspect `json:"aspects"`
}

type aspect struct {
	Name   string        `json:"name" enum:"aspect"`
	Source dossier.Cited `json:"source"`
	Text   string        `json:"text"`
}

// OutlineAspects returns the aspects with their citations read, and not yet verified.
func (o *Overview) OutlineAspects(d *dossier.Dossier) []outline.Aspect {
	var aspects []outline.Aspect
	for _, a := range o.Aspects {
		aspects = append(aspects, outline.Aspect{Name: a.Name, Text: a.Text, Source: d.Citation(a.Source)})
	}
	return aspects
}
