package model

import (
	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/llm"
	"github.com/testplan/testplan/internal/planning/dossier"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner/internal/evidence"
	"github.com/testplan/testplan/planner/internal/outline"
)

// maxCitations is how many of one list of citations are read.
const maxCitations = 4

// These types are the replies' schemas. A model writes fields in this order, so reasons stand
// before conclusions. templates/prompts says what each field means.

type investigation struct {
	Analysis string           `json:"analysis"`
	Suspects []suspect        `json:"suspects"`
	Lookups  []dossier.Lookup `json:"lookups"`
	Lighter  string           `json:"lighter"`
}

type suspect struct {
	Trigger string          `json:"trigger"`
	Effect  string          `json:"effect"`
	Where   []dossier.Cited `json:"where"`
}

type design struct {
	Reasoning   string           `json:"reasoning"`
	Claims      []claim          `json:"claims"`
	Scenarios   []proposal       `json:"scenarios"`
	Topic       string           `json:"topic"`
	BlastRadius string           `json:"blast_radius"`
	Missing     []missingClaim   `json:"missing"`
	Questions   []string         `json:"questions"`
	Lookups     []dossier.Lookup `json:"lookups"`
}

type claim struct {
	ID         string        `json:"id"`
	Text       string        `json:"text"`
	Source     dossier.Cited `json:"source"`
	Inferred   bool          `json:"inferred"`
	Categories []string      `json:"categories" enum:"category"`
}

type missingClaim struct {
	Behaviour string        `json:"behaviour"`
	Source    dossier.Cited `json:"source"`
	Action    string        `json:"action"`
}

// proposal is a scenario with its own hypothesis, which spares the model a list of cross-references.
type proposal struct {
	Claims     []string        `json:"claims"`
	Hypothesis string          `json:"hypothesis"`
	Because    string          `json:"because"`
	Where      []dossier.Cited `json:"where"`
	outline.Procedure
	Why       string   `json:"why"`
	OnChange  string   `json:"on_change" enum:"outcome"`
	OnBase    string   `json:"on_base" enum:"outcome"`
	Harm      string   `json:"harm" enum:"harm"`
	CoveredBy string   `json:"covered_by"`
	Pitfalls  []string `json:"pitfalls" enum:"pitfall"`

	// warning is set where the predicted failure has survived refutation.
	warning *outline.Warning
}

type refutation struct {
	Verdicts []verdict        `json:"verdicts"`
	Lookups  []dossier.Lookup `json:"lookups"`
}

type verdict struct {
	// Prediction counts from 1.
	Prediction int             `json:"prediction"`
	Trace      string          `json:"trace"`
	Verdict    string          `json:"verdict" enum:"verdict"`
	Reason     string          `json:"reason"`
	Chain      []dossier.Cited `json:"chain"`
}

type repair struct {
	Claims    []claim    `json:"claims"`
	Scenarios []proposal `json:"scenarios"`
}

const (
	passes  = string(plan.Pass)
	fails   = string(plan.Fail)
	unknown = "unknown"

	// minor is both a harm and a verdict.
	minor       = "minor"
	refuted     = "refuted"
	preexisting = "preexisting"
	unsettled   = "unsettled"
	stands      = "stands"
)

// Enums holds a reply to the catalog: a value outside these lists makes it invalid.
func Enums(c *catalog.Catalog) llm.Enums {
	return llm.Enums{
		"pitfall":   catalog.IDs(c.Pitfalls),
		"technique": catalog.IDs(c.Techniques),
		"category":  catalog.ClaimCategories(),
		"model":     catalog.Models(),
		"aspect":    evidence.AspectNames(),
		"lookup":    dossier.LookupKinds(),
		"outcome":   {passes, fails, unknown},
		"harm":      {"loss", "wrong-answer", "exposure", "hang", "crash", "outage", minor},
		"verdict":   {refuted, preexisting, "intended", "misuse", minor, unsettled, stands},
	}
}
