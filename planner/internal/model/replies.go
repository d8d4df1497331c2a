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

type design struct {
	Analysis    string           `json:"analysis"`
	Lighter     string           `json:"lighter"`
	BlastRadius string           `json:"blast_radius"`
	Fixed       []fix            `json:"fixed"`
	Claims      []claim          `json:"claims"`
	Scenarios   []proposal       `json:"scenarios"`
	Lookups     []dossier.Lookup `json:"lookups"`
	Topic       string           `json:"topic"`
	Overview
	RuledOut  []outline.RuledOut `json:"ruled_out"`
	Untested  []string           `json:"untested"`
	Residual  []residual         `json:"residual"`
	Missing   []missingClaim     `json:"missing"`
	Questions []string           `json:"questions"`
}

// revision is what a push changes in a design.
type revision struct {
	Analysis    string           `json:"analysis"`
	Unsure      bool             `json:"unsure"`
	Fixed       []fix            `json:"fixed"`
	Expected    []expectation    `json:"expected"`
	Restated    []restatement    `json:"restated"`
	Dropped     []string         `json:"dropped"`
	Claims      []claim          `json:"claims"`
	Scenarios   []proposal       `json:"scenarios"`
	BlastRadius string           `json:"blast_radius"`
	Lookups     []dossier.Lookup `json:"lookups"`
}

type expectation struct {
	// Name is a scenario's.
	Name     string `json:"name"`
	Why      string `json:"why"`
	OnChange string `json:"on_change" enum:"outcome"`
}

type restatement struct {
	// Statement counts from 1.
	Statement int    `json:"statement"`
	Text      string `json:"text"`
}

type fix struct {
	// Warning is an id.
	Warning string        `json:"warning"`
	How     string        `json:"how"`
	By      dossier.Cited `json:"by"`
}

type residual struct {
	What    string `json:"what"`
	Revisit string `json:"revisit"`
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
	outline.Discipline
	Why           string   `json:"why"`
	OnChange      string   `json:"on_change" enum:"outcome"`
	OnBase        string   `json:"on_base" enum:"outcome"`
	Harm          string   `json:"harm" enum:"harm"`
	Adequacy      string   `json:"adequacy"`
	Deterministic bool     `json:"deterministic"`
	Needs         []string `json:"needs"`
	StartFrom     string   `json:"start_from"`
	CoveredBy     string   `json:"covered_by"`
	Pitfalls      []string `json:"pitfalls" enum:"pitfall"`
	Areas         []string `json:"areas" enum:"area"`

	// beyondLimit is set on a scenario that the plan has room for only because it predicts a serious failure.
	beyondLimit bool
	// doubt says why one round of the second reading has left the prediction to the next.
	doubt string
	// verdict is that of the second reading, and warning is set where the predicted failure has survived it.
	verdict string
	warning *outline.Warning
	// repeats is another scenario's warning, whose cause makes this one fail too.
	repeats *outline.Warning
	// restored is set on a scenario of an earlier draft, whose prediction has had its second reading.
	restored bool
}

type refutation struct {
	Verdicts []verdict        `json:"verdicts"`
	Noticed  []noticed        `json:"noticed"`
	Lookups  []dossier.Lookup `json:"lookups"`
}

// noticed is a serious defect that no prediction has.
type noticed struct {
	Failure  string `json:"failure"`
	Promise  string `json:"promise"`
	Category string `json:"category" enum:"category"`
	Name     string `json:"name"`
}

type verdict struct {
	// Prediction counts from 1.
	Prediction int             `json:"prediction"`
	Trace      string          `json:"trace"`
	Verdict    string          `json:"verdict" enum:"verdict"`
	Reason     string          `json:"reason"`
	Chain      []dossier.Cited `json:"chain"`
	// Corrected has one entry where the scenario would miss the failure, or misstates it.
	Corrected []correction `json:"corrected"`
}

type correction struct {
	Hypothesis string `json:"hypothesis"`
	Because    string `json:"because"`
	Trigger    string `json:"trigger"`
	Workload   string `json:"workload"`
	Faults     string `json:"faults"`
	Oracle     string `json:"oracle"`
	Landing    string `json:"landing"`
	outline.Discipline
	Adequacy string `json:"adequacy"`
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
	intended    = "intended"
	misuse      = "misuse"
	repeated    = "repeated"
	unsettled   = "unsettled"
	stands      = "stands"
	// unfixed is both too: the failure that the change sets out to fix can still be reached.
	unfixed = "unfixed"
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
		"area":      catalog.Categories(),
		"harm": {
			"loss", "wrong-answer", "exposure", "hang", "crash", "outage",
			"race", "slowdown", "contract", unfixed, minor,
		},
		"verdict": {refuted, preexisting, intended, misuse, minor, repeated, unsettled, unfixed, stands},
	}
}
