// Package outline holds the part of a plan that takes judgement. A drafter writes an outline,
// and assembly adds all that follows from it: ids, cross-references, checkers, budgets, skeletons.
//
// Text is plain, and may hold `code spans`; assembly escapes it and masks secrets. Parts refer
// to each other by Key, any string that is unique among its kind. Keys never reach the plan, so
// text must not mention them. Empty optional fields are filled in from the catalog.
//
// An outline is stored as a draft's memo, so a change to a JSON key needs a new version of the memo.
package outline

import "github.com/testplan/testplan/plan"

// Outline is a drafter's judgement of one change, or of a whole project.
type Outline struct {
	// Topic is a few words on what is at stake. A new plan's slug is made from it. Optional.
	Topic string `json:"topic"`
	// Architecture is §0, a few short lines. Optional.
	Architecture []string `json:"architecture"`
	// Aspects replace what the evidence found for the aspects that they name. Optional.
	Aspects []Aspect `json:"aspects"`
	// BlastRadius is the paragraph of §1. Optional.
	BlastRadius string `json:"blast_radius"`
	// Lighter is the reason why no plan is needed. An outline that has one has no scenarios.
	Lighter string `json:"lighter,omitempty"`

	// Claims that no scenario tests are left out, unless they are the maintainers'.
	Claims  []Claim        `json:"claims"`
	Missing []MissingClaim `json:"missing"`
	// Hypotheses that no scenario closes become open questions.
	Hypotheses []Hypothesis `json:"hypotheses"`
	// Scenarios come most valuable first. Assembly moves those with CoveredBy to the end.
	Scenarios []Scenario `json:"scenarios"`
	Warnings  []Warning  `json:"warnings"`
	// RuledOut says why categories that no hypothesis falls in do not apply to the change.
	RuledOut []RuledOut `json:"ruled_out,omitempty"`

	// Residual is what the scenarios leave uncertain, for §7c.
	Residual []Residual `json:"residual"`
	// NotCovered is §8, which includes the evidence that did not fit a model's context.
	NotCovered []string `json:"not_covered"`
	Questions  []string `json:"questions"`
	// Untested is changed behaviour that no scenario exercises. Without it, §8 lists changed symbols.
	Untested []string `json:"untested,omitempty"`
	// Suspected are serious defects that were neither refuted nor given a scenario.
	Suspected []string `json:"suspected,omitempty"`
	// Homes gives the file or folder of each scenario's Needs and StartFrom that the repository has.
	Homes map[string]string `json:"homes,omitempty"`
	// Unfound are the names and paths that the text has and the repository does not.
	Unfound []string `json:"unfound,omitempty"`
}

// Aspect says how the system handles one of evidence.AspectNames.
type Aspect struct {
	Name string `json:"name"`
	Text string `json:"text"`
	// Source must hold, or the aspect is reported as unknown.
	Source plan.Citation `json:"source"`
}

// Claim is a promise under test.
type Claim struct {
	Key  string `json:"key"`
	Text string `json:"text"`
	// Categories are among the method's eleven, in lower case.
	Categories []string `json:"categories"`
	// Source is verified by assembly. A claim whose quotation is not found becomes inferred.
	Source   plan.Citation `json:"source"`
	Inferred bool          `json:"inferred"`
}

// MissingClaim is behaviour that the code relies on and no document promises.
type MissingClaim struct {
	Behaviour string        `json:"behaviour"`
	Source    plan.Citation `json:"source"`
	Action    string        `json:"action"`
}

// Hypothesis is one way in which the change could break a claim.
type Hypothesis struct {
	Key   string `json:"key"`
	Title string `json:"title"`
	// Claims holds keys.
	Claims  []string `json:"claims"`
	Because string   `json:"because"`
	// Where lists the lines that raise the suspicion, the changed one first.
	Where []plan.Citation `json:"where"`
	// Pitfalls holds catalog ids, best fit first. They give the pitfall walk its "y".
	Pitfalls []string `json:"pitfalls"`
	// Subsystem is optional.
	Subsystem string `json:"subsystem"`
	// Categories are among the eight of catalog.Categories. They default to those of the pitfalls.
	Categories []string `json:"categories,omitempty"`
	// Sketch is what is left of a scenario that was dropped for its length: its steps and its oracle.
	Sketch string `json:"sketch,omitempty"`
}

// RuledOut is the reason why some of the eight hypothesis categories do not apply.
type RuledOut struct {
	Categories []string `json:"categories" enum:"area"`
	// Because follows the words "N/A because".
	Because string `json:"because"`
}

// Scenario is a test that would show a hypothesis to be true.
type Scenario struct {
	Key string `json:"key"`
	// Hypotheses holds keys. The scenario falsifies their claims.
	Hypotheses []string `json:"hypotheses"`
	Procedure
	Discipline Discipline      `json:"discipline,omitzero"`
	Expected   plan.Prediction `json:"expected"`
	// Adequacy is one sentence for §7b: why this workload and oracle cannot miss the hypothesis.
	Adequacy string `json:"adequacy,omitempty"`
	// Needs names what must be installed or running beyond the toolchain, such as a database, and
	// the repository's own simulator, failpoints or cluster helpers that the test uses.
	Needs []string `json:"needs,omitempty"`
	// Deterministic is set where one run settles the scenario, as nothing is left to timing or chance.
	Deterministic bool `json:"deterministic,omitempty"`
	// StartFrom names an existing test whose set-up fits. Assembly ignores a name that it cannot find.
	StartFrom string `json:"start_from,omitempty"`
	// CoveredBy names a test of the change's own that already runs this scenario.
	// Assembly ignores a name that is not among the scope's tests with InChange set.
	CoveredBy string `json:"covered_by"`
	// Nemesis is a catalog id. Without one, the plan refers to Faults.
	Nemesis string `json:"nemesis"`
	// StockName is set where Name comes from the catalog, so that another plan may have it too.
	StockName bool `json:"stock_name,omitempty"`
	// Substitute is set on a rule drafter's scenario that stands in for one that a model got wrong.
	Substitute bool `json:"substitute"`
}

// Procedure is what a scenario does. A model's reply holds it as it stands, in this order.
type Procedure struct {
	// Name states the claim, in snake_case.
	Name string `json:"name"`
	// Trigger is one sentence for "Start here": the input, interleaving or fault.
	Trigger  string `json:"trigger"`
	Workload string `json:"workload"`
	Faults   string `json:"faults"`
	Oracle   string `json:"oracle"`
	// Landing is what the system itself shows once the fault has landed. Optional.
	Landing string `json:"landing"`
	// Technique is a catalog id. Optional.
	Technique string `json:"technique" enum:"technique"`
	// Model is the catalog's model for §7.M, such as register or log. Optional.
	Model string `json:"model" enum:"model"`
	// Boundary has one entry where a boundary or fairness claim is at stake. It is a list because
	// not every model server takes a schema with an optional object.
	Boundary []Boundary `json:"boundary"`
}

// Discipline is what §7.M says of a scenario, beyond its model and landing evidence. Each field is optional.
type Discipline struct {
	// History is what the test records for its oracle.
	History string `json:"history"`
	// Fault names the nemesis in a few words.
	Fault string `json:"fault"`
	// Ambiguous is the outcome that could be read either way, and how it counts.
	Ambiguous string `json:"ambiguous"`
	// Reduction is how to shrink a failing run.
	Reduction string `json:"reduction"`
}

// Boundary breaks a boundary or fairness scenario down by surface, for §7.M.S.
// Each field is optional.
type Boundary struct {
	Arms         []Arm  `json:"arms"`
	Inputs       string `json:"inputs"`
	MustSucceed  string `json:"must_succeed"`
	MustBeDenied string `json:"must_be_denied"`
	DelayedPaths string `json:"delayed_paths"`
	// Traces are the logs, metrics and errors that could themselves cross the boundary.
	Traces string `json:"traces,omitempty"`
}

// Arm is a scenario's run against one surface.
type Arm struct {
	// Surface is a short name, such as "subscribe".
	Surface    string `json:"surface"`
	Operations string `json:"operations"`
	Oracle     string `json:"oracle"`
}

// Warning is a serious failure that the drafter predicts, shown at the top of the plan.
// Assembly drops one whose scenario is gone or whose chain is not in the repository.
type Warning struct {
	// ID is that of an earlier draft's warning which this one continues. Optional.
	ID string `json:"id,omitempty"`
	// Scenario is a key.
	Scenario string `json:"scenario"`
	// Also holds the keys of other scenarios that fail for the same cause.
	Also  []string        `json:"also,omitempty"`
	Text  string          `json:"text"`
	Chain []plan.Citation `json:"chain"`
}

// Residual is something that the plan leaves uncertain.
type Residual struct {
	What       string `json:"what"`
	Why        string `json:"why"`
	Acceptable string `json:"acceptable"`
	Revisit    string `json:"revisit"`
}
