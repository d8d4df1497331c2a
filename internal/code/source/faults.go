package source

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/words"
)

// FaultTool is a means of injecting faults, or of judging what follows, that a repository has.
type FaultTool struct {
	// Kind is failpoint, simulator, fault injector, checker, cluster harness or fuzzer.
	Kind, Name, Path string
	Line             int
}

// These words give a kind of fault tool away, in a path, a test's name, a call or a script.
var (
	FailpointWords = words.Phrases("failpoint*, fail point*, gofail, fail cfg, fail scenario, fail guard, sync point")
	SimulatorWords = words.Of("sim simulator simulation dst madsim turmoil metamorphic")
	InjectorWords  = words.Phrases("chaos, nemesis, fault, faults, faulty, toxiproxy, antithesis, inject failure")
	CheckerWords   = words.Phrases("jepsen, porcupine, knossos, elle, stateright, tla, linearizability, " +
		"check lineariz*, validate lineariz*")
	FuzzerWords = words.Of("fuzz fuzzer fuzzers fuzzing")

	harnessWords = words.Of("harness testcluster minicluster")
	// frameworkWords name a harness only in test code.
	frameworkWords = words.Of("framework")
)

const (
	failpointKind = "failpoint"
	harnessKind   = "cluster harness"
)

var toolKinds = []struct {
	name  string
	words words.List
}{
	{failpointKind, FailpointWords},
	{"simulator", SimulatorWords},
	{"fault injector", InjectorWords},
	{"checker", CheckerWords},
	{harnessKind, harnessWords},
	{"fuzzer", FuzzerWords},
}

var anyToolWords = words.Union(
	FailpointWords, SimulatorWords, InjectorWords, CheckerWords, FuzzerWords, harnessWords, frameworkWords)

var failpoint = regexp.MustCompile(`gofail: var (\w+)|` +
	`(?:fail_point!|failpoint\.Inject|SYNC_POINT|fiu_return_on)\(\s*(?:[\w.:&()]+,\s*)?"([^"\n]+)"`)

// Failpoints lists the named points of a file at which a test can inject a fault.
func Failpoints(file, text string) []FaultTool {
	var points []FaultTool
	number := 0
	for line := range strings.Lines(text) {
		number++
		// These searches are far quicker than the regular expression.
		if !strings.Contains(line, "fail") && !strings.Contains(line, "SYNC_") && !strings.Contains(line, "fiu_") {
			continue
		}
		if match := failpoint.FindStringSubmatch(line); match != nil {
			points = append(points, FaultTool{failpointKind, match[1] + match[2], file, number})
		}
	}
	return points
}

// FaultTools lists the folders and files that are named like fault tools, two of each kind, nearest first.
func (t *Tree) FaultTools(near []string) []FaultTool {
	const perKind = 2
	byRoot := map[string]FaultTool{}
	var roots []string
	for _, file := range t.Paths() {
		root, kind := toolRoot(file)
		if _, known := byRoot[root]; kind != "" && !known && mayBeTool(RoleOf(file)) {
			byRoot[root] = FaultTool{Kind: kind, Name: root, Path: file, Line: 1}
			roots = append(roots, root)
		}
	}
	SortByNearness(roots, near)
	var tools []FaultTool
	for _, kind := range toolKinds {
		ofOtherKind := func(root string) bool { return byRoot[root].Kind != kind.name }
		found := slices.DeleteFunc(slices.Clone(roots), ofOtherKind)
		for _, root := range found[:min(len(found), perKind)] {
			tools = append(tools, byRoot[root])
		}
	}
	return tools
}

func mayBeTool(role Role) bool {
	return role != RoleVendored && role != RoleDocs && role != RoleWebsite && role != RoleCI
}

// toolRoot returns the shortest start of a path that names a tool.
func toolRoot(file string) (root, kind string) {
	if !anyToolWords.In(file) {
		return "", ""
	}
	// The tests of a framework that ships repeat its name, and are no harness.
	inFramework := false
	for part := range strings.SplitSeq(file, "/") {
		root = path.Join(root, part)
		name := words.TextOf(part)
		for _, kind := range toolKinds {
			if name.Has(kind.words) {
				return root, kind.name
			}
		}
		if name.Has(frameworkWords) && !inFramework && RoleOf(root+"/") == RoleTest {
			return root, harnessKind
		}
		inFramework = inFramework || name.Has(frameworkWords)
	}
	return "", ""
}
