package plan

import "strings"

// Labels that only the parser has.
const (
	labelNone    Label = ""
	labelArm     Label = "arm"
	labelBudgets Label = "budgets"
	labelID      Label = "id"
	labelText    Label = "text"
	labelDetail  Label = "detail"
	labelAction  Label = "action"
	labelCost    Label = "cost"
	labelCatches Label = "catches"
)

// vocabulary maps the normal form of each spelling to its label.
type vocabulary map[string]Label

// newVocabulary takes each label's other spellings, with commas between them.
func newVocabulary(spellings map[Label]string) vocabulary {
	v := vocabulary{}
	for label, others := range spellings {
		for spelling := range strings.SplitSeq(string(label)+","+others, ",") {
			if spelling = normal(spelling); spelling != "" {
				v[spelling] = label
			}
		}
	}
	return v
}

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
	LabelCouldFalsify: "falsifies, would falsify, can falsify, may falsify, could falsify claims, claim, claims",
	LabelBecause:      "because, why, why suspected, rationale, suspicion",
	LabelSubsystem:    "subsystems, component",
	LabelScenarios:    "scenario, closed by, covered by, tested by",
	LabelCategory:     "categories",
})

var techniqueWords = newVocabulary(map[Label]string{
	LabelCloses:  "hypotheses, hypothesis, hypotheses addressed, addresses, addresses hypotheses",
	labelCatches: "what only it catches, what it catches, what it catches that others miss",
	LabelSource:  "reference, references, reference file",
	labelCost:    "typical cost",
})

var scenarioWords = newVocabulary(map[Label]string{
	LabelFalsifies:     "falsifies, falsifies if fails, falsifies on failure, falsifies claims, claims falsified, claims",
	LabelCloses:        "closes hypotheses, closes hypothesis, hypotheses closed, hypotheses, hypothesis",
	LabelTechnique:     "techniques",
	LabelWorkload:      "workloads",
	LabelFaults:        "fault, fault schedule",
	LabelOracle:        "oracles",
	LabelExpected:      "expected result, expected outcome",
	LabelCoveredBy:     "",
	LabelObservability: "observability, required observability, observability needed",
	labelBudgets:       "budget, budget tiers",
	LabelSmoke:         "smoke, smoke tier",
	LabelHardening:     "hardening, hardening tier",
	LabelRelease:       "release, release tier",
	LabelExitCriteria:  "exit criterion",
	LabelTarget:        "target test files, target file, target files, test file",
	LabelLanguage:      "language",
	LabelSkeleton:      "skeletons, test skeleton",
	LabelStatus:        "",

	LabelModel:     "model",
	LabelHistory:   "history, operation history fields, op history",
	LabelChecker:   "checkers",
	LabelNemesis:   "nemesis and landing evidence, nemesis plus landing evidence, nemesis, nemeses, landing evidence",
	LabelAmbiguous: "ambiguous outcome, ambiguous outcome handling",
	LabelReduction: "reduction",

	LabelSurfaces:           "surface",
	LabelOperations:         "operations per surface",
	LabelAdversarial:        "adversarial input",
	LabelPositiveControls:   "positive control",
	LabelNegativeControls:   "negative control",
	LabelDelayedPaths:       "delayed and async paths, delayed or async paths, delayed paths, async paths, delayed async",
	LabelObservabilityPaths: "observability path",
	LabelArms:               "arms",
})
