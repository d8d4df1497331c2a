// Package plan reads and writes test plans. The Markdown file is the plan, and people edit it: Parse
// accepts it as they write it, Render writes a new one, and Merge brings a new draft into an old
// file without losing an edit.
//
// Text fields hold inline Markdown. Render makes each of them safe, so callers pass a model's prose
// as it is. Names, ids, paths and quotations are plain text.
package plan

// Dir is where a repository keeps its plans.
const Dir = "docs/testing-plans"

// Mode is what a plan covers.
type Mode string

// A plan covers one change or a whole project.
const (
	ChangeScoped Mode = "change-scoped"
	ProjectWide  Mode = "project-wide"
)

// Plan is a test plan. Its fields follow the order of the file.
type Plan struct {
	Place // of the title and the header's fields

	Slug   string
	Date   string
	Mode   Mode
	SUT    string
	Change string
	Author string
	Status string

	StartHere StartHere
	// Architecture is §0. Like Scope, SUTModel and Confidence, it may hold paragraphs and flat lists.
	Architecture  string
	Scope         string     // §1
	ScopeRows     []ScopeRow // §1
	Claims        []Claim    // §1b
	MissingClaims []MissingClaim
	SUTModel      string         // §2
	Inventory     []InventoryRow // §3
	Hypotheses    []Hypothesis   // §4
	Pitfalls      []PitfallVerdict
	Categories    []CategoryCoverage
	Coverage      []CoverageRow // §5
	ClaimCoverage []CoverageRow // §5's summary by claim, which only a large matrix has
	Techniques    []Technique   // §6
	Environment   []Requirement // §6b
	ScenarioNotes string        // §7's opening: what all scenarios share
	Scenarios     []Scenario    // §7, most valuable first
	Adequacy      []Adequacy    // §7b
	Residual      []string      // §7c
	Confidence    string        // §7d
	Aspects       []Aspect      // §7d
	NotCovered    []string      // §8
	OpenQuestions []string      // §9

	// Origin is set on a generated plan. No verdict may trust it, since anyone can edit the file.
	Origin Origin

	file *file
}

// Place is where Parse found something. It is zero in a plan that was built in code.
type Place struct {
	Line int
	// Fields has the line of each field that is written there, even an empty one.
	Fields map[Label]int
}

// Has reports whether the field is written, with or without a value.
func (p Place) Has(label Label) bool { return p.Fields[label] > 0 }

// LineOf returns the line of a field, or that of its owner where it is absent.
func (p Place) LineOf(label Label) int {
	if p.Has(label) {
		return p.Fields[label]
	}
	return p.Line
}

// Origin says what generated a plan, and from what.
type Origin struct {
	// Drafter is "rules" or "model". It is empty for a plan that a person wrote.
	Drafter string
	// Fingerprint is that of the change when the plan was drafted.
	Fingerprint string
	// Fallback is set where rules stood in for a model that could not be used.
	Fallback bool
}

// StartHere is the top of a plan: what a reviewer with one minute should read.
type StartHere struct {
	// Warnings are the serious failures that the plan predicts, the worst first.
	Warnings []Warning
	// Warning and Warned are the first of Warnings as text, and its scenarios. Parse fills them in.
	// Where the caller has set or changed them, Render writes them in that warning's place.
	Warning string
	Warned  []string
	Leads   []Lead
}

// Lead points to one of the first scenarios.
type Lead struct {
	Place
	Scenario string
	Trigger  string
	At       Citation
}

// ScopeRow is a changed file and its change or, project-wide, a surface and its invariant.
type ScopeRow struct {
	Place
	Subject string
	Detail  string
}

// Claim is something that the system promises.
type Claim struct {
	Place
	ID   string
	Text string
	// Categories are in lower case, such as "safety". Parse keeps words that name no category.
	Categories []string
	Sources    []Citation
	// SourceNote is the rest of the Source cell: a source that is no file.
	SourceNote string
	Inferred   bool
}

// MissingClaim is behaviour that the code relies on and no document promises.
type MissingClaim struct {
	Place
	ID       string
	Text     string
	Evidence string
	Action   string
}

// InventoryRow is an existing test, or a group of them.
type InventoryRow struct {
	Place
	Tests     string
	Subsystem string
	Invariant string
	Catches   string
}

// Hypothesis is a way in which claims could fail.
type Hypothesis struct {
	Place
	ID        string
	Title     string
	Claims    []string
	Because   string
	Subsystem string
	// Scenarios is for plans that name the closing scenarios here. Scenario.Closes is the usual place.
	Scenarios []string
}

// Applies is the verdict on a pitfall. It is empty where none could be read.
type Applies string

// The verdicts of the pitfall walk.
const (
	Yes   Applies = "y"
	No    Applies = "n"
	Maybe Applies = "maybe"
)

// PitfallVerdict is one line of the pitfall walk, for one pitfall or for several that share a reason.
type PitfallVerdict struct {
	Place
	// Pitfalls are ids, or names in prose.
	Pitfalls   []string
	Applies    Applies
	Hypotheses []string
	Reason     string
}

// CategoryCoverage says how one of the eight hypothesis categories is covered, or why it is not.
type CategoryCoverage struct {
	Place
	// Category is one of the eight, such as "partial failure".
	Category      string
	Hypotheses    []string
	NotApplicable bool
	// Note is the reason for NotApplicable, without "N/A because", or a remark.
	Note string
}

// CoverageRow is a row of the coverage matrix.
type CoverageRow struct {
	Place
	Claims     []string
	Hypotheses []string
	Tests      string
	Verdict    string
	Gap        string
	// Recommended names scenarios, or says why there is none.
	Recommended string
}

// Technique is a chosen way of testing.
type Technique struct {
	Place
	Name       string
	Hypotheses []string
	Catches    string
	// Reference is a path such as references/fuzzing.md.
	Reference string
	Cost      string
}

// Requirement is something that the scenarios need on the test machine.
type Requirement struct {
	Place
	Name      string
	Version   string
	Scenarios []string
	Install   string
}

// Adequacy argues that the scenarios would catch a violation of the claims.
type Adequacy struct {
	Place
	Claims    []string
	Threats   string
	Scenarios []string
	Why       string
}

// Aspect is a row of the confidence table that boundary and fairness claims need.
type Aspect struct {
	Place
	Name       string
	Arms       string
	Confidence string
}
