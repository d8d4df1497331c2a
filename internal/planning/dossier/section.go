package dossier

// Section is a heading of the evidence. Sections appear in this order, whatever their rank.
type Section int

// The sections.
const (
	SectionDescription Section = iota
	SectionGuidance
	SectionWarning
	SectionDocuments
	SectionSubsystems
	SectionCode
	SectionDiff
	SectionPush
	SectionRelated
	SectionUses
	SectionLookups
	SectionSignals
	SectionSurfaces
	SectionHistory
	SectionClaims
	SectionTestDiff
	SectionTesting
	SectionTestCode
	SectionManifest
	SectionLedger
	SectionPlan
	SectionWarnings
	SectionChecklist
	SectionNotes
	SectionPredictions
	SectionFaults
	SectionNewTest
	SectionFix
	SectionRuns
)

func (s Section) heading() string {
	return "\n## " + [...]string{
		SectionDescription: "The author's description",
		SectionGuidance:    "What the maintainers want the plan to look at",
		SectionDocuments:   "Documents",
		SectionSubsystems:  "Subsystems",
		SectionCode:        "Code",
		SectionTestCode:    "The code of existing tests",
		SectionDiff:        "The change, in the code around it",
		SectionPush:        "What was pushed since the plan was drafted. A line marked - here cannot be cited",
		SectionRelated:     "Related code",
		SectionUses:        "Other users of the changed code or its state, a line of each",
		SectionLookups:     "Looked up",
		SectionSignals:     "Signals",
		SectionSurfaces:    "Surfaces that the change reaches",
		SectionHistory:     "Earlier fixes to this code",
		SectionClaims:      "Claims that the repository makes",
		SectionTestDiff:    "Tests in the change",
		SectionTesting:     "Existing tests, helpers and fault tools",
		SectionLedger:      "What merged plans say of this code",
		SectionPlan:        "The present plan",
		SectionWarnings:    "Earlier warnings on this change",
		SectionChecklist:   "This repository's own pitfalls",
		SectionNotes:       "Your notes",
		SectionPredictions: "Predictions",
		SectionFaults:      "Faults",
		SectionWarning:     "The warning and its scenario",
		SectionManifest:    "Manifests and test settings",
		SectionNewTest:     "The new test",
		SectionFix:         "The fix that was tried",
		SectionRuns:        "What happened when it ran",
	}[s] + "\n"
}

// listsChange is set for a section whose pieces of one file are shown as one listing.
func (s Section) listsChange() bool {
	return s == SectionDiff || s == SectionPush || s == SectionTestDiff
}
