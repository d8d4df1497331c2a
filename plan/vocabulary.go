package plan

import (
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/words"
)

// Labels that only the parser has.
const (
	labelNone     Label = ""
	labelArm      Label = "arm"
	labelBudgets  Label = "budgets"
	labelControls Label = "controls"
	labelText     Label = "text"
	labelDetail   Label = "detail"
	labelAction   Label = "action"
	labelCost     Label = "cost"
	labelReason   Label = "justification"
	labelCatches  Label = "catches"
)

// vocabulary maps the normal form of each spelling to its label.
type vocabulary map[string]Label

// newVocabulary takes each label's other spellings, with commas between them.
func newVocabulary(spellings map[Label]string) vocabulary {
	v := vocabulary{}
	for label, others := range spellings {
		for spelling := range strings.SplitSeq(string(label)+","+others, ",") {
			spelling = normal(spelling)
			if spelling != "" {
				v[spelling] = label
			}
		}
	}
	return v
}

// find returns the label with that name. A scenario's may have a few more words, as in "Faults injected".
func (v vocabulary) find(name string, loosely bool) (label Label, exact bool) {
	const mostWords = 5
	name = normal(name)
	label = v[name]
	if label != labelNone || !loosely || !v.holdsBlocks() || strings.Count(name, " ") >= mostWords {
		return label, true
	}
	for end := strings.LastIndex(name, " "); end > 0; end = strings.LastIndex(name[:end], " ") {
		label = v[name[:end]]
		if label != labelNone && !opensSentences.Holds(name[:end]) {
			return label, false
		}
	}
	return v.findAtEnd(name), false
}

// findAtEnd reads a name that ends in a label, such as "Injected faults", unless it opens a remark.
func (v vocabulary) findAtEnd(name string) Label {
	parts := strings.Fields(name)
	for i := 1; i < len(parts) && !opensRemarks.Holds(parts[i-1]); i++ {
		if label := v[strings.Join(parts[i:], " ")]; slices.Contains(takesQualifier, label) {
			return label
		}
	}
	return labelNone
}

var (
	opensRemarks   = words.Of("why note notes on about no not other without and with for if when the this")
	takesQualifier = []Label{
		LabelWorkload, LabelFaults, LabelOracle, LabelHistory, LabelChecker, LabelAmbiguous, LabelReduction,
	}
)

var labelJoiner = regexp.MustCompile(`(?i)[/,&+]|\band\b`)

// several returns the labels of a name such as "Workload and faults", or nil unless each part is one.
func (v vocabulary) several(name string) []Label {
	if !v.holdsBlocks() || v[normal(name)] != labelNone {
		return nil
	}
	labels := mapped(labelJoiner.Split(name, -1), func(part string) Label { return v[normal(part)] })
	labels = slices.Compact(labels)
	if len(labels) < 2 || slices.Contains(labels, labelNone) {
		return nil
	}
	return labels
}

// opensSentences are the spellings that are too common a word to be a label unless they stand alone.
var opensSentences = words.Of("smoke hardening release model status surface language claims hypothesis positive " +
	"negative controls fault expected budget arms declined")

// holdsBlocks reports whether this is the vocabulary of scenarios, which alone have §7.M and §7.M.S.
func (v vocabulary) holdsBlocks() bool { return v["checker"] == LabelChecker }

var headerWords = newVocabulary(map[Label]string{
	LabelDate:   "",
	LabelMode:   "mode",
	LabelSUT:    "system under test",
	LabelChange: "change",
	LabelAuthor: "author",
	LabelStatus: "",
})

var claimWords = newVocabulary(map[Label]string{
	labelText:     "claim, statement",
	LabelCategory: "categories",
	LabelSource:   "sources",
	LabelInferred: "",
})

var missingClaimWords = newVocabulary(map[Label]string{
	labelDetail: "evidence",
	labelAction: "suggested action",
})

var hypothesisWords = newVocabulary(map[Label]string{
	LabelCouldFalsify: "falsifies, would falsify, can falsify, may falsify, could falsify claims, claim, claims, " +
		"claims at risk, threatens",
	LabelBecause:   "because, why, why suspected, rationale, suspicion",
	LabelSubsystem: "subsystems, component",
	LabelScenarios: "scenario, closed by, covered by, tested by",
	LabelCategory:  "categories",
})

var techniqueWords = newVocabulary(map[Label]string{
	LabelCloses:  "hypotheses, hypothesis, hypotheses addressed, addresses, addresses hypotheses",
	labelCatches: "what only it catches, what it catches, what it catches that others miss",
	LabelSource:  "reference, references, reference file",
	labelCost:    "typical cost",
})

var scenarioWords = newVocabulary(map[Label]string{
	LabelFalsifies: "falsifies, falsifies if fails, falsifies on failure, falsifies claims, claims falsified, " +
		"claims, claims at risk, claims targeted, claims tested, could falsify",
	LabelCloses: "closes hypotheses, closes hypothesis, hypotheses closed, hypotheses covered, " +
		"hypotheses addressed, hypotheses, hypothesis",
	LabelTechnique:     "techniques, approach",
	LabelWorkload:      "workloads, load",
	LabelFaults:        "fault, fault schedule, fault injection, injected faults, faults injected",
	LabelOracle:        "oracles, pass criteria, pass criterion, pass condition",
	LabelExpected:      "expected result, expected outcome",
	LabelCoveredBy:     "",
	LabelDeclined:      "",
	LabelResult:        "",
	LabelObservability: "observability, required observability, observability needed, telemetry, required telemetry",
	labelBudgets:       "budget, budget tiers",
	LabelSmoke:         "smoke, smoke tier, budget smoke",
	LabelHardening:     "hardening, hardening tier, budget hardening",
	LabelRelease:       "release, release tier, release budgets, budget release",
	LabelExitCriteria:  "exit criterion",
	LabelTarget:        "target test files, target file, target files, test file, test location, test path",
	LabelLanguage:      "language",
	LabelSkeleton:      "skeletons, test skeleton",
	LabelStatus:        "",

	LabelModel:     "model, what we model, data model, consistency model",
	LabelHistory:   "history, operation history fields, op history",
	LabelChecker:   "checkers",
	LabelNemesis:   "nemesis and landing evidence, nemesis plus landing evidence, nemesis, nemeses, landing evidence",
	LabelAmbiguous: "ambiguous outcome, ambiguous outcome handling, ambiguity, ambiguous",
	LabelReduction: "reduction",

	LabelSurfaces:         "surface",
	LabelOperations:       "operations per surface",
	LabelAdversarial:      "adversarial input",
	LabelPositiveControls: "positive control, positive",
	LabelNegativeControls: "negative control, negative",
	labelControls:         "",
	LabelDelayedPaths: "delayed and async paths, delayed or async paths, delayed paths, async paths, " +
		"delayed async",
	LabelObservabilityPaths: "observability path",
	LabelArms:               "arms",
	labelReason:             "why fewer, why only",
})
