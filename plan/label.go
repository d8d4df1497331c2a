package plan

// Label names a field, as Render spells it.
type Label string

// The labels of the header.
const (
	LabelDate   Label = "Date"
	LabelMode   Label = "Plan mode"
	LabelSUT    Label = "SUT"
	LabelChange Label = "Change under test"
	LabelAuthor Label = "Plan author"
	LabelStatus Label = "Status"
)

// The labels of a claim and of a hypothesis.
const (
	LabelCategory     Label = "Category"
	LabelSource       Label = "Source"
	LabelInferred     Label = "Inferred?"
	LabelCouldFalsify Label = "Could falsify"
	LabelBecause      Label = "Suspected because"
	LabelSubsystem    Label = "Subsystem"
	LabelScenarios    Label = "Scenarios"
)

// The labels of a scenario.
const (
	LabelFalsifies     Label = "Falsifies if it FAILs"
	LabelCloses        Label = "Closes"
	LabelTechnique     Label = "Technique"
	LabelWorkload      Label = "Workload"
	LabelFaults        Label = "Faults"
	LabelOracle        Label = "Oracle"
	LabelExpected      Label = "Expected"
	LabelCoveredBy     Label = "Covered by"
	LabelDeclined      Label = "Declined"
	LabelResult        Label = "Recorded result"
	LabelObservability Label = "Observability required"
	LabelSmoke         Label = "Smoke budget"
	LabelHardening     Label = "Hardening budget"
	LabelRelease       Label = "Release budget"
	LabelExitCriteria  Label = "Exit criteria"
	LabelTarget        Label = "Target test file"
	LabelLanguage      Label = "Skeleton language"
	LabelSkeleton      Label = "Skeleton"
	LabelModelBlock    Label = "§7.M"
	LabelSurfaceBlock  Label = "§7.M.S"
)

// The labels of §7.M.
const (
	LabelModel     Label = "Model under test"
	LabelHistory   Label = "Operation history"
	LabelChecker   Label = "Checker"
	LabelNemesis   Label = "Nemesis + landing evidence"
	LabelAmbiguous Label = "Ambiguous outcomes"
	LabelReduction Label = "Reduction plan"
)

// The labels of §7.M.S.
const (
	LabelSurfaces           Label = "Surfaces"
	LabelOperations         Label = "Operations"
	LabelAdversarial        Label = "Adversarial inputs"
	LabelPositiveControls   Label = "Positive controls"
	LabelNegativeControls   Label = "Negative controls"
	LabelDelayedPaths       Label = "Delayed / async paths"
	LabelObservabilityPaths Label = "Observability paths"
	LabelArms               Label = "Scenario arms"
)
