package assemble

import (
	"cmp"
	"strings"

	"github.com/testplan/testplan/internal/planning/skeleton"
	"github.com/testplan/testplan/plan"
)

// placeTests gives a scenario, or each of its arms, a target file and a skeleton. Where an earlier
// draft gave it another file, plan.Merge keeps that one.
func (a *assembly) placeTests(placer *skeleton.Placer, s *scenario, written *plan.Scenario) error {
	place := func(test *plan.Scenario, name string) error {
		target := placer.Place(a.anchorOf(s.hypotheses[0]), name)
		code, err := target.Code(plan.SkeletonHeader(a.Path, test.ID))
		s.language = target.Language
		test.Test = cmp.Or(test.Test, target.Test)
		test.TargetFiles, test.Language = []string{target.Path}, target.Language
		test.Skeletons = []plan.Skeleton{{Code: code}}
		return err
	}
	if len(written.Arms) == 0 {
		return place(written, s.Name)
	}
	for i := range written.Arms {
		_, surface, _ := strings.Cut(written.Arms[i].ID, "/")
		if err := place(&written.Arms[i], s.Name+"_"+surface); err != nil {
			return err
		}
	}
	return nil
}

func (a *assembly) newPlacer() *skeleton.Placer {
	read := func(path string) []byte {
		text, _ := a.Head.Read(path) // a file that cannot be read shows no convention
		return []byte(text)
	}
	return skeleton.NewPlacer(skeleton.Tree{Paths: a.Head.Paths(), Read: read}, cmp.Or(a.Base, a.Head).Paths())
}
