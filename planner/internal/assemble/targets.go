package assemble

import (
	"strings"

	"github.com/testplan/testplan/internal/planning/skeleton"
	"github.com/testplan/testplan/plan"
)

// test is a scenario or an arm that needs a file.
type test struct {
	of      *scenario
	written *plan.Scenario
	name    string
	target  skeleton.Target
}

// placeTests gives each scenario, or each of its arms, a target file and a skeleton.
func (a *assembly) placeTests() error {
	var tests []*test
	for i, s := range a.scenarios {
		for name, written := range testsOf(&a.Plan.Scenarios[i]) {
			tests = append(tests, &test{of: s, written: written, name: name})
		}
	}
	placer := skeleton.NewPlacer(skeleton.Tree{Paths: a.Head.Paths(), Read: a.readHead}, a.Base.Paths())
	// Earlier targets are claimed first, so that no new scenario takes one.
	earlier := a.earlierTargets()
	for _, t := range tests {
		t.target, _ = placer.Keep(earlier[t.name])
	}
	for _, t := range tests {
		if t.target.Path == "" {
			t.target = placer.Place(a.anchorOf(t.of.hypotheses[0]), t.name)
		}
		code, err := t.target.Code(plan.SkeletonHeader(a.Path, t.written.ID))
		if err != nil {
			return err
		}
		t.of.language = t.target.Language
		t.written.TargetFiles, t.written.Language = []string{t.target.Path}, t.target.Language
		t.written.Skeletons = []plan.Skeleton{{Code: code}}
	}
	return nil
}

// testsOf yields a scenario's arms, or else the scenario, each with the name of its test.
func testsOf(s *plan.Scenario) func(yield func(string, *plan.Scenario) bool) {
	return func(yield func(string, *plan.Scenario) bool) {
		if len(s.Arms) == 0 {
			yield(s.Name, s)
		}
		for i := range s.Arms {
			_, surface, _ := strings.Cut(s.Arms[i].ID, "/")
			if !yield(s.Name+"_"+surface, &s.Arms[i]) {
				return
			}
		}
	}
}

func (a *assembly) earlierTargets() map[string]string {
	targets := map[string]string{}
	if a.Previous == nil {
		return targets
	}
	for i := range a.Previous.Scenarios {
		for name, earlier := range testsOf(&a.Previous.Scenarios[i]) {
			if len(earlier.TargetFiles) > 0 {
				targets[name] = earlier.TargetFiles[0]
			}
		}
	}
	return targets
}

func (a *assembly) readHead(path string) []byte {
	text, _ := a.Head.Read(path) // a file that cannot be read shows no convention
	return []byte(text)
}
