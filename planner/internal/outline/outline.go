// Package outline holds the part of a plan that takes judgement. A drafter writes an outline,
// and assembly adds all that follows from it: ids, cross-references, checkers, budgets, skeletons.
//
// Text is plain, and may hold `code spans`; assembly escapes it and masks secrets. Parts refer
// to each other by Key, any string that is unique among its kind. Keys never reach the plan, so
// text must not mention them. Empty optional fields are filled in from the catalog.
package outline

import "github.com/testplan/testplan/plan"

// Outline is a drafter's judgement of one change, or of a whole project.
type Outline struct {
	// Topic is a few words on what is at stake. A new plan's slug is made from it. Optional.
	Topic string
	// Architecture is §0, a few short lines. Optional.
	Architecture []string
	// Aspects replace what the evidence found for the aspects that they name. Optional.
	Aspects []Aspect
	// BlastRadius is the paragraph of §1. Optional.
	BlastRadius string

	// Claims that no scenario tests are left out, unless they are the maintainers'.
	Claims  []Claim
	Missing []MissingClaim
	// Hypotheses that no scenario closes become open questions.
	Hypotheses []Hypothesis
	// Scenarios come most valuable first. Assembly moves those with CoveredBy to the end.
	Scenarios []Scenario
	Warning   *Warning

	// Residual is what the scenarios leave uncertain, for §7c.
	Residual []Residual
	// NotCovered is §8, which includes the evidence that did not fit a model's context.
	NotCovered []string
	Questions  []string
}

// Aspect says how the system handles one of evidence.AspectNames.
type Aspect struct {
	Name string
	Text string
	// Source must hold, or the aspect is reported as unknown.
	Source plan.Citation
}

// Claim is a promise under test.
type Claim struct {
	Key  string
	Text string
	// Categories are among the method's eleven, in lower case.
	Categories []string
	// Source is verified by assembly. A claim whose quotation is not found becomes inferred.
	Source   plan.Citation
	Inferred bool
}

// MissingClaim is behaviour that the code relies on and no document promises.
type MissingClaim struct {
	Behaviour string
	Source    plan.Citation
	Action    string
}

// Hypothesis is one way in which the change could break a claim.
type Hypothesis struct {
	Key   string
	Title string
	// Claims holds keys.
	Claims  []string
	Because string
	// Where lists the lines that raise the suspicion, the changed one first.
	Where []plan.Citation
	// Pitfalls holds catalog ids, best fit first. They give the pitfall walk its "y".
	Pitfalls []string
	// Subsystem is optional.
	Subsystem string
}

// Scenario is a test that would show a hypothesis to be true.
type Scenario struct {
	Key string
	// Name states the claim, in snake_case.
	Name string
	// Hypotheses holds keys. The scenario falsifies their claims.
	Hypotheses []string
	// Trigger is one sentence for "Start here": the input, interleaving or fault.
	Trigger string
	// Technique is a catalog id. Optional.
	Technique string
	Workload  string
	Faults    string
	Oracle    string
	// Observability is optional.
	Observability string
	Expected      Expected
	// CoveredBy names a test of the change's own that already runs this scenario.
	// Assembly ignores a name that is not among the scope's tests with InChange set.
	CoveredBy string

	// Model is the catalog's model for §7.M, such as register or log. Optional.
	Model string
	// Checker and Nemesis are catalog ids. They default to the picker's, and to the one that Faults speaks of.
	Checker, Nemesis string
	// Landing is what the system itself shows once the fault has landed. Optional.
	Landing string
	// Boundary is used where a boundary or fairness claim is at stake. Optional.
	Boundary *Boundary

	// Substitute is set on a rule drafter's scenario that stands in for one that a model got wrong.
	Substitute bool
}

// Outcome is what a scenario should do on one commit.
type Outcome string

// The zero Outcome means that the drafter cannot tell.
const (
	Unknown Outcome = ""
	Pass    Outcome = "pass"
	Fail    Outcome = "fail"
)

// Expected is a scenario's predicted result on the change and on its base.
type Expected struct {
	Change, Base Outcome
	Why          string
}

// Boundary breaks a boundary or fairness scenario down by surface, for §7.M.S.
// Each field is optional.
type Boundary struct {
	Arms             []Arm
	Inputs           string
	PositiveControls string
	NegativeControls string
	DelayedPaths     string
}

// Arm is a scenario's run against one surface.
type Arm struct {
	// Surface is a short name, such as "subscribe".
	Surface    string
	Operations string
	Oracle     string
}

// Warning is a serious failure that the drafter predicts, shown at the top of the plan.
// Assembly drops one whose scenario is gone or whose chain is not in the repository.
type Warning struct {
	// Scenario is a key.
	Scenario string
	Text     string
	Chain    []plan.Citation
}

// Residual is something that the plan leaves uncertain.
type Residual struct {
	What, Why, Acceptable, Revisit string
}
