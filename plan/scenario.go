package plan

import (
	"regexp"
	"strings"
)

// Scenario is an executable specification of one test. An arm is a Scenario too: its ID is like
// "S1/api", and it needs only its own oracle, target file, skeleton and Model.
type Scenario struct {
	Place
	ID   string
	Name string

	Falsifies     []string
	Closes        []string
	Technique     string
	Workload      string
	Faults        string
	Oracle        string
	Observability string
	// Prediction says whether the test passes on this change and on its base, and why.
	Prediction Prediction
	// Expected is Prediction as text. Parse fills in both. Render writes Expected where the caller has
	// set or changed it, and otherwise Prediction.
	Expected string
	// Test is the first of Tests. Render writes it as Covered by where the caller has set or changed it
	// and not CoveredBy. Where only TargetFiles names the test, it is TargetFiles that counts.
	Test Test
	// CoveredBy names, as text, the tests that the change itself brings.
	CoveredBy string
	// Declined is the reason why the test will not be written. It is empty for a scenario that stands.
	Declined string
	// Results has the last recorded result of each of its tests.
	Results []Result

	Smoke     string
	Hardening string
	Release   string
	// ExitCriteria is what older plans have in place of the three budgets.
	ExitCriteria string

	// TargetFiles and Skeletons usually hold one each, and none where the arms have their own.
	TargetFiles []string
	Language    string
	Skeletons   []Skeleton

	// Model is §7.M and Surfaces is §7.M.S. Each is nil where it is absent or not applicable.
	Model    *ModelBlock
	Surfaces *SurfaceBlock
	Arms     []Scenario

	// Status is NOT-RUN or PARTIAL-surface on an arm that will not be run in full.
	Status string
	// NegativeControl is an arm's own, beside those of its scenario's §7.M.S.
	NegativeControl string
}

// Skeleton is the code that a scenario's test starts from.
type Skeleton struct {
	Place
	Code string
}

// ModelBlock is §7.M: how a serious scenario's history is recorded and checked.
type ModelBlock struct {
	Place
	Model     string
	History   string
	Checker   string
	Nemesis   string // with its landing evidence
	Ambiguous string
	Reduction string
	// Like is the scenario or arm whose block supplies the fields left out here, as in "§7.M: as S1".
	Like string
}

// SurfaceBlock is §7.M.S: how a boundary or fairness scenario is split by surface.
type SurfaceBlock struct {
	Place
	// Surfaces lists them with commas, and gives the reason where there are fewer than three.
	Surfaces         string
	Operations       string
	Adversarial      string
	PositiveControls string
	NegativeControls string
	DelayedPaths     string
	Observability    string
	// Arms lists the arms' ids. Render fills it in from Scenario.Arms where it is empty.
	Arms string
}

// Scenario returns the scenario or arm with that id, or nil.
func (p *Plan) Scenario(id string) *Scenario {
	for _, s := range p.ScenariosAndArms() {
		if s.ID == id {
			return s
		}
	}
	return nil
}

// ScenariosAndArms returns every scenario, each followed by its arms.
func (p *Plan) ScenariosAndArms() []*Scenario {
	var all []*Scenario
	for i := range p.Scenarios {
		s := &p.Scenarios[i]
		all = append(all, s)
		for j := range s.Arms {
			all = append(all, &s.Arms[j])
		}
	}
	return all
}

const generatedMark = "AUTO-GENERATED"

var (
	stamp = regexp.MustCompile(` \[spec ([0-9a-f]{8})\]`)
	// headerLine captures a header up to the end of its line or of its comment.
	headerLine = regexp.MustCompile(`(?m)(` + generatedMark + `.*?)[ \t\r]*(?:\*/|"""|$)`)
)

// SkeletonHeader is the text of the comment that opens a skeleton.
func SkeletonHeader(planPath, scenarioID string) string {
	return generatedMark + " from " + planPath + ", scenario " + scenarioID
}

// Stamp returns a skeleton's code as it should be written to disk: with a hash of the scenario's
// present workload, faults and oracle in its header, for ChangedSince to find.
func (p *Plan) Stamp(s *Scenario, code string) string {
	code = stamp.ReplaceAllString(code, "")
	header := headerLine.FindStringSubmatchIndex(code)
	if header == nil {
		return code
	}
	end := header[3]
	return code[:end] + " [spec " + spec(p.steps(s)) + "]" + code[end:]
}

// ChangedSince reports whether a test file was stamped for another version of the scenario.
func (p *Plan) ChangedSince(s *Scenario, test []byte) bool {
	match := stamp.FindSubmatch(test)
	steps := p.steps(s)
	return match != nil && string(match[1]) != spec(steps) && string(match[1]) != formerSpec(steps)
}

func (p *Plan) steps(s *Scenario) []string {
	parts := []string{s.Workload, s.Faults, s.Oracle}
	if id, _, isArm := strings.Cut(s.ID, "/"); isArm {
		if parent := p.Scenario(id); parent != nil {
			parts = append(parts, parent.Workload, parent.Faults, parent.Oracle)
		}
	}
	return parts
}

func spec(steps []string) string {
	parts := make([]string, len(steps))
	for i, step := range steps {
		parts[i] = canonical(step)
	}
	return hash(strings.Join(parts, "\n"))[:8]
}

var openingAside = regexp.MustCompile(`^\([^()]{0,60}\)`)

// formerSpec is the stamp of the first release, which took a step's opening "(a)" for part of its label.
func formerSpec(steps []string) string {
	parts := make([]string, len(steps))
	for i, step := range steps {
		parts[i] = openingAside.ReplaceAllString(step, "")
	}
	return spec(parts)
}
