package assemble

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/words"
	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/internal/planning/skeleton"
	"github.com/testplan/testplan/internal/secret"
	"github.com/testplan/testplan/internal/take"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner/internal/evidence"
)

// placeTests gives a scenario, or each of its arms, a target file and a skeleton. Where an earlier
// draft gave it another file, plan.Merge keeps that one.
func (a *assembly) placeTests(placer *skeleton.Placer, s *scenario, written *plan.Scenario) error {
	place := func(test *plan.Scenario, name string, steps skeleton.Steps) error {
		// Two open changes to one function would get the same stock name, and neither sees the other's plan.
		if s.StockName && a.Scope != nil {
			name += "_" + a.Scope.Fingerprint[:min(len(a.Scope.Fingerprint), 4)]
		}
		target := placer.Place(a.anchorOf(s.hypotheses[0]), a.neighbourOf(s), name)
		target.Steps = steps
		code, err := target.Code(plan.SkeletonHeader(a.Path, test.ID))
		s.language, s.target = target.Language, target.Path
		test.Test = cmp.Or(test.Test, target.Test)
		test.TargetFiles, test.Language = []string{target.Path}, target.Language
		test.Skeletons = []plan.Skeleton{{Code: code}}
		return err
	}
	steps := skeleton.Steps{
		StartFrom: plan.Test{Path: s.start.Path, Name: s.start.Name},
		Workload:  secret.Mask(s.Workload), Faults: secret.Mask(s.Faults), Oracle: secret.Mask(s.Oracle),
	}
	if len(written.Arms) == 0 {
		return place(written, s.Name, steps)
	}
	for i := range written.Arms {
		_, surface, _ := strings.Cut(written.Arms[i].ID, "/")
		own := steps
		own.Workload += " Run this on the " + surface + " surface, in place of any other that it names."
		own.Oracle = markdown.Plain(written.Arms[i].Oracle)
		if err := place(&written.Arms[i], s.Name+"_"+surface, own); err != nil {
			return err
		}
	}
	return nil
}

// anchorOf is the production file that a hypothesis is about, a changed one if it cites any.
func (a *assembly) anchorOf(h *hypothesis) string {
	code := where(h.Where, func(at plan.Citation) bool { return source.RoleOf(at.Path) != source.RoleTest })
	changed := where(code, func(at plan.Citation) bool { return a.isChanged(at.Path) })
	if cited := slices.Concat(changed, code); len(cited) > 0 {
		return cited[0].Path
	}
	return a.Anchor
}

// neighbourOf returns the file whose helpers the new test must be able to reach, if there is one.
func (a *assembly) neighbourOf(s *scenario) string {
	if s.StartFrom != "" {
		return cmp.Or(s.start.Path, a.harnessApart(s))
	}
	return cmp.Or(a.harnessApart(s), s.start.Path)
}

// harnessApart returns a file of a harness that the scenario needs, if that lies in another Go module than the code.
// Such a module imports the code's, so a test beside the code could not import it back.
func (a *assembly) harnessApart(s *scenario) string {
	own := a.Head.Nearest(a.anchorOf(s.hypotheses[0]), "go.mod")
	for _, need := range s.Needs {
		home := a.outline.Homes[need]
		if own == "" || home == "" {
			continue
		}
		for _, file := range a.Head.Paths() {
			isHarness := (file == home || path.Dir(file) == home) && language.Of(file) == language.Go
			if isHarness && a.Head.Nearest(file, "go.mod") != own {
				return file
			}
		}
	}
	return ""
}

// startOf finds the test whose set-up a scenario can copy: the drafter's choice, or else the one that has
// most to do with the scenario. A test that only lies near the change is none. The rules cannot choose,
// so for them any test that reaches the change will do.
func (a *assembly) startOf(s *scenario) diffscope.Test {
	const leastShared = 2
	tests := slices.Concat(a.scope().Tests, a.Evidence.NearbyTests)
	if chosen, ok := a.findTest(strings.Trim(s.StartFrom, "` "), tests); ok {
		return chosen
	}
	if home := a.outline.Homes[s.StartFrom]; a.Head.Has(home) && a.Head.Role(home) == source.RoleTest {
		return diffscope.Test{Name: strings.Trim(s.StartFrom, "` "), Path: home}
	}
	aimed := where(a.changedSymbols(), func(symbol diffscope.Symbol) bool { return a.aimsAt(s, symbol) })
	subject := s.trigger()
	for _, symbol := range aimed {
		subject += " " + symbol.Name
	}
	anchor := a.anchorOf(s.hypotheses[0])
	lang := language.Of(anchor)
	// A test of another package has helpers that a test in the code's own package cannot call.
	hasPackages := lang.Facts().Tests.BesideCode || lang == language.Java
	var best diffscope.Test
	bestScore := -1
	for _, test := range tests {
		isBeside := path.Base(path.Dir(test.Path)) == path.Base(path.Dir(anchor))
		if language.Of(test.Path).Family() != lang.Family() || hasPackages && !isBeside {
			continue
		}
		score := evidence.SharedTerms(test.Name, subject)
		reaches := func(symbol diffscope.Symbol) bool { return slices.Contains(test.Reaches, symbol.Name) }
		if slices.ContainsFunc(aimed, reaches) {
			score++
		}
		willDo := score >= leastShared || s.StockName && len(test.Reaches) > 0
		if score > bestScore && willDo {
			best, bestScore = test, score
		}
	}
	return best
}

// findTest looks among the tests, and then in the rest of their files and of the change's own test files.
func (a *assembly) findTest(name string, tests []diffscope.Test) (diffscope.Test, bool) {
	if name == "" {
		return diffscope.Test{}, false
	}
	var files []string
	for _, test := range tests {
		if test.Name == name {
			return test, true
		}
		files = union(files, []string{test.Path})
	}
	for _, file := range a.scope().Files {
		if source.Role(file.Kind) == source.RoleTest {
			files = union(files, []string{file.Path})
		}
	}
	for _, file := range files {
		text, _ := a.Head.Read(file) // a file that cannot be read has no test
		if strings.Contains(text, " "+name+"(") {
			return diffscope.Test{Name: name, Path: file}, true
		}
	}
	return diffscope.Test{}, false
}

func (a *assembly) newPlacer() *skeleton.Placer {
	read := func(path string) []byte {
		text, _ := a.Head.Read(path) // a file that cannot be read shows no convention
		return []byte(text)
	}
	base := cmp.Or(a.Base, a.Head)
	taken := slices.Clone(base.Paths())
	for _, file := range a.likePlans(base) {
		text, _ := base.Read(file) // a file that cannot be read is no plan
		for _, match := range targetField.FindAllStringSubmatch(text, -1) {
			taken = append(taken, match[1])
		}
	}
	return skeleton.NewPlacer(skeleton.Tree{Paths: a.Head.Paths(), Read: read}, taken)
}

// likePlans lists the merged plans that are named most like this one, and so may have its scenarios'
// names too. Reading all would slow every draft of a repository that has thousands.
func (a *assembly) likePlans(base *source.Tree) []string {
	const most = 20
	own := words.Split(language.Stem(a.Path))
	var plans []string
	shared := map[string]int{}
	for _, file := range base.Paths() {
		if path.Dir(file) == plan.Dir && path.Ext(file) == ".md" && path.Base(file) != path.Base(a.Path) {
			plans = append(plans, file)
			shared[file] = len(where(own, func(word string) bool { return strings.Contains(path.Base(file), word) }))
		}
	}
	slices.SortStableFunc(plans, func(x, y string) int { return shared[y] - shared[x] })
	return take.First(plans, most)
}

// targetField finds a plan's targets far sooner than parsing would.
var targetField = regexp.MustCompile("(?i)Target test file\\W*?`([^`\n]+)`")
