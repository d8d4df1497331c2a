package model

import (
	"github.com/testplan/testplan/internal/llm"
	"github.com/testplan/testplan/internal/planning/catalog"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner/internal/dossier"
	"github.com/testplan/testplan/planner/internal/evidence"
	"github.com/testplan/testplan/planner/internal/outline"
)

// These types are the replies' schemas. A model writes fields in this order, so reasons stand
// before conclusions. templates/prompts says what each field means.

type citation struct {
	At    string `json:"at"`
	Quote string `json:"quote"`
}

type survey struct {
	Architecture []string `json:"architecture"`
	Aspects      []aspect `json:"aspects"`
}

type aspect struct {
	Name   string   `json:"name" enum:"aspect"`
	Source citation `json:"source"`
	Text   string   `json:"text"`
}

type investigation struct {
	Analysis string           `json:"analysis"`
	Suspects []suspect        `json:"suspects"`
	Lookups  []dossier.Lookup `json:"lookups"`
	Lighter  string           `json:"lighter"`
}

type suspect struct {
	Trigger string     `json:"trigger"`
	Effect  string     `json:"effect"`
	Where   []citation `json:"where"`
}

type design struct {
	Reasoning   string           `json:"reasoning"`
	Claims      []claim          `json:"claims"`
	Scenarios   []scenario       `json:"scenarios"`
	Topic       string           `json:"topic"`
	BlastRadius string           `json:"blast_radius"`
	Missing     []missingClaim   `json:"missing"`
	Questions   []string         `json:"questions"`
	Lookups     []dossier.Lookup `json:"lookups"`
}

type claim struct {
	ID         string   `json:"id"`
	Text       string   `json:"text"`
	Source     citation `json:"source"`
	Inferred   bool     `json:"inferred"`
	Categories []string `json:"categories" enum:"category"`
}

type missingClaim struct {
	Behaviour string   `json:"behaviour"`
	Source    citation `json:"source"`
	Action    string   `json:"action"`
}

// scenario carries its own hypothesis, which spares the model a list of cross-references.
type scenario struct {
	Name       string     `json:"name"`
	Claims     []string   `json:"claims"`
	Hypothesis string     `json:"hypothesis"`
	Because    string     `json:"because"`
	Where      []citation `json:"where"`
	Trigger    string     `json:"trigger"`
	Workload   string     `json:"workload"`
	Faults     string     `json:"faults"`
	Oracle     string     `json:"oracle"`
	Landing    string     `json:"landing"`
	Why        string     `json:"why"`
	OnChange   string     `json:"on_change" enum:"outcome"`
	OnBase     string     `json:"on_base" enum:"outcome"`
	Harm       string     `json:"harm" enum:"harm"`
	CoveredBy  string     `json:"covered_by"`
	Pitfalls   []string   `json:"pitfalls" enum:"pitfall"`
	Technique  string     `json:"technique" enum:"technique"`
	Model      string     `json:"model" enum:"model"`
	Boundary   []boundary `json:"boundary"`

	// warned is set where the plan's warning is about this scenario.
	warned bool
}

type boundary struct {
	Arms         []arm  `json:"arms"`
	Inputs       string `json:"inputs"`
	MustSucceed  string `json:"must_succeed"`
	MustBeDenied string `json:"must_be_denied"`
	DelayedPaths string `json:"delayed_paths"`
}

type arm struct {
	Surface    string `json:"surface"`
	Operations string `json:"operations"`
	Oracle     string `json:"oracle"`
}

type refutation struct {
	Verdicts []verdict        `json:"verdicts"`
	Lookups  []dossier.Lookup `json:"lookups"`
}

type verdict struct {
	// Prediction counts from 1.
	Prediction int        `json:"prediction"`
	Trace      string     `json:"trace"`
	Verdict    string     `json:"verdict" enum:"verdict"`
	Reason     string     `json:"reason"`
	Chain      []citation `json:"chain"`

	// verified is the part of Chain that the repository bears out.
	verified []plan.Citation
}

type repair struct {
	Claims    []claim    `json:"claims"`
	Scenarios []scenario `json:"scenarios"`
}

const (
	passes  = string(outline.Pass)
	fails   = string(outline.Fail)
	unknown = "unknown"

	// minor is both a harm and a verdict.
	minor       = "minor"
	refuted     = "refuted"
	preexisting = "preexisting"
	unsettled   = "unsettled"
	stands      = "stands"
)

// enums holds a reply to the catalog: a value outside these lists makes it invalid.
func enums(c *catalog.Catalog) llm.Enums {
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
