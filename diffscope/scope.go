// Package diffscope works out the blast radius of a change, and whether it needs a test plan.
package diffscope

// Verdict says whether a change needs a plan.
type Verdict string

// A change is skipped only where every part of it is shown to be harmless.
const (
	VerdictPlan Verdict = "plan"
	VerdictSkip Verdict = "skip"
)

// Scope is what a change touches and what it puts at risk.
type Scope struct {
	Verdict Verdict `json:"verdict"`
	Reason  string  `json:"reason"`
	// Advice is the lighter testing that fits a skipped change.
	Advice string `json:"advice,omitempty"`
	// WeakensTests is set where tests are deleted or lose assertions.
	WeakensTests bool `json:"weakens_tests,omitempty"`
	// Base is the merge base and Head the changed commit, as ids.
	Base string `json:"base"`
	Head string `json:"head"`
	// Fingerprint hashes the changes that are not harmless. A rebase leaves it alone.
	Fingerprint string `json:"fingerprint"`
	// FormerFingerprint is the one that the first release wrote into plans. Moving an edit may leave it alone.
	FormerFingerprint string `json:"-"`

	Files      []File      `json:"files"`
	Symbols    []Symbol    `json:"symbols"` // riskiest first
	Related    []Related   `json:"related"` // most relevant first
	Signals    []Signal    `json:"signals"` // strongest first
	Surfaces   []Surface   `json:"surfaces"`
	Pitfalls   []string    `json:"pitfalls"` // likeliest first
	History    []PastFix   `json:"history,omitempty"`
	Tests      []Test      `json:"tests,omitempty"`
	FaultTools []FaultTool `json:"fault_tools,omitempty"`
	// Limits says where the analysis was shallower than usual. Empty means that all changed code was parsed.
	Limits []string `json:"limits,omitempty"`
}

// File is one changed path.
type File struct {
	Path    string `json:"path"`
	OldPath string `json:"old_path,omitempty"`
	// Status is added, modified, deleted, renamed, copied or type-changed.
	Status string `json:"status"`
	// Kind is the file's role, such as source, test, docs, ci, dependency or deployment.
	Kind     string `json:"kind"`
	Language string `json:"language,omitempty"`
	// Harmless says why this file's change needs no plan. It is empty where it does.
	Harmless string `json:"harmless,omitempty"`
	// Critical is set where the file moves a dependency that the request lists as critical.
	Critical bool `json:"critical,omitempty"`
	Added    int  `json:"added"`
	Removed  int  `json:"removed"`
	// Patch holds the file's hunks, with context, as a unified diff.
	Patch string `json:"-"`
}

// Symbol is a changed function, method, type, field or constant.
type Symbol struct {
	// Name has no receiver or class; that is Owner.
	Name  string `json:"name"`
	Owner string `json:"owner,omitempty"`
	Kind  string `json:"kind"`
	// Status is added, modified or deleted. A deleted symbol's lines are those of the base.
	Status  string `json:"status"`
	Path    string `json:"path"`
	Line    int    `json:"line"`
	EndLine int    `json:"end_line"`
	// ChangedLine is the riskiest changed line within the symbol.
	ChangedLine int `json:"changed_line"`
	// ReachedFrom is a chain of calls from an entry point down to the symbol, where one was found.
	ReachedFrom []string `json:"reached_from,omitempty"`
}

// Related is unchanged code that one must read to judge the change.
type Related struct {
	Name    string `json:"name"`
	Owner   string `json:"owner,omitempty"`
	Path    string `json:"path"`
	Line    int    `json:"line"`
	EndLine int    `json:"end_line"`
	Why     string `json:"why"`
	// ByName is never set: a link that is only a shared name is left out.
	ByName bool `json:"by_name,omitempty"`
}

// Signal is a shape in the diff that often gives a regression away.
type Signal struct {
	ID   string `json:"id"`
	Path string `json:"path"`
	Line int    `json:"line"`
	// AtBase is set where Line is a deleted line, and so counts in the base.
	AtBase   bool     `json:"at_base,omitempty"`
	Symbol   string   `json:"symbol,omitempty"`
	Pitfalls []string `json:"pitfalls"`
	// Subject is the lock, field, call or condition concerned, as the code spells it.
	Subject string `json:"subject,omitempty"`
	// Detail says what changed here, and Why what makes that shape risky.
	Detail string `json:"detail"`
	Why    string `json:"why"`
}

// Surface is something that a client, a peer, an operator or a later version can observe.
type Surface struct {
	// Kind is rpc, route, wire, disk, api, config or job.
	Kind string `json:"kind"`
	Name string `json:"name"`
	Path string `json:"path"`
	Line int    `json:"line"`
	// Change says what differs for an old reader or writer. It is empty where the format is as it was.
	Change   string   `json:"change,omitempty"`
	Pitfalls []string `json:"pitfalls,omitempty"`
}

// PastFix is an earlier fix or revert of the changed code.
type PastFix struct {
	Commit  string `json:"commit"`
	Subject string `json:"subject"`
	Path    string `json:"path"`
	Symbol  string `json:"symbol,omitempty"`
}

// Test is a test that reaches the changed code.
type Test struct {
	Name    string `json:"name"`
	Path    string `json:"path"`
	Line    int    `json:"line"`
	EndLine int    `json:"end_line"`
	// Reaches names the changed symbols that it gets to.
	Reaches []string `json:"reaches,omitempty"`
	// InChange is set for a test that the change itself adds or edits.
	InChange bool `json:"in_change,omitempty"`
}

// FaultTool is a failpoint, simulator or cluster harness of the repository's own.
type FaultTool struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
	Path string `json:"path"`
	Line int    `json:"line"`
}
