package memo

import (
	"encoding/json"

	"github.com/testplan/testplan/planner/internal/outline"
)

// Version 1 states no version, and has Go's field names for keys. A key of one word differs from
// version 2 only in its case, which the decoder ignores. These types hold the keys that differ in more.

type outlineVersion1 struct {
	outline.Outline
	OldBlastRadius string             `json:"BlastRadius"`
	OldScenarios   []scenarioVersion1 `json:"Scenarios"`
	OldWarning     *outline.Warning   `json:"Warning"`
	OldNotCovered  []string           `json:"NotCovered"`
}

type scenarioVersion1 struct {
	outline.Scenario
	OldCoveredBy string `json:"CoveredBy"`
	OldBoundary  *struct {
		outline.Boundary
		OldMustSucceed  string `json:"PositiveControls"`
		OldMustBeDenied string `json:"NegativeControls"`
		OldDelayedPaths string `json:"DelayedPaths"`
	} `json:"Boundary"`
}

func decodeVersion1(data []byte) (Memo, error) {
	var old struct {
		Outline *outlineVersion1 `json:"Outline"`
		Changed []Changed        `json:"Changed"`
	}
	if err := json.Unmarshal(data, &old); err != nil || old.Outline == nil {
		return Memo{}, err
	}
	o := &old.Outline.Outline
	o.BlastRadius, o.NotCovered = old.Outline.OldBlastRadius, old.Outline.OldNotCovered
	if warning := old.Outline.OldWarning; warning != nil {
		o.Warnings = []outline.Warning{*warning}
	}
	for _, s := range old.Outline.OldScenarios {
		s.CoveredBy = s.OldCoveredBy
		if b := s.OldBoundary; b != nil {
			b.MustSucceed, b.MustBeDenied, b.DelayedPaths = b.OldMustSucceed, b.OldMustBeDenied, b.OldDelayedPaths
			s.Boundary = []outline.Boundary{b.Boundary}
		}
		o.Scenarios = append(o.Scenarios, s.Scenario)
	}
	return Memo{Outline: o, Changed: old.Changed}, nil
}
