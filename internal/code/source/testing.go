package source

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/syntax"
)

var testName = regexp.MustCompile(`^(test|Test|TEST)|(_test|Test)$`)

// IsTest tells a test case from a helper, in a file of the given role.
func IsTest(symbol *syntax.Symbol, role Role) bool {
	switch {
	case !symbol.Callable() || strings.HasPrefix(symbol.Name, "Benchmark"):
		return false
	case slices.ContainsFunc(symbol.Attributes, func(a string) bool { return strings.Contains(a, "test") && !strings.Contains(a, "cfg") && a[0] == '#' }):
		return true
	case symbol.Test:
		// Rust marks its helpers as test code too, so there only the attribute counts.
		return role == RoleTest && !symbol.Tokens.Has("fn")
	}
	return role == RoleTest && testName.MatchString(symbol.Name) && !symbol.Tokens.Has("func")
}

// FaultTool is a means of injecting faults that a repository has.
type FaultTool struct {
	// Kind is failpoint, simulator, fault injector, checker, fuzzer or cluster harness.
	Kind, Name, Path string
	Line             int
}

var failpoint = regexp.MustCompile(`gofail: var (\w+)|(?:fail_point!|failpoint\.Inject|TEST_SYNC_POINT|TEST_KILL_RANDOM|fiu_return_on)\(\s*(?:[\w.:&()]+,\s*)?"([^"\n]+)"`)

// Failpoints lists the named points of a file at which a test can inject a fault.
func Failpoints(file, text string) []FaultTool {
	var points []FaultTool
	number := 0
	for line := range strings.Lines(text) {
		number++
		if !strings.Contains(line, "fail") && !strings.Contains(line, "TEST_") && !strings.Contains(line, "fiu_") {
			continue
		}
		if match := failpoint.FindStringSubmatch(line); match != nil {
			points = append(points, FaultTool{"failpoint", match[1] + match[2], file, number})
		}
	}
	return points
}

// toolWords has, for each kind of tool, the words of a path that give it away.
var toolWords = [][2]string{
	{"failpoint", "failpoint failpoints gofail"},
	{"simulator", "sim simulator simulation dst madsim turmoil metamorphic"},
	{"fault injector", "chaos nemesis fault faults faulty errorfs toxiproxy antithesis"},
	{"checker", "jepsen porcupine linearizability robustness tla"},
	{"cluster harness", "harness testcluster minicluster rafttest framework"},
	{"fuzzer", "fuzz fuzzer fuzzing"},
}

// FaultTools lists the folders and files that are named like fault tools, two of each kind, nearest first.
func (t *Tree) FaultTools(near []string) []FaultTool {
	const perKind = 2
	kinds, first := map[string]string{}, map[string]string{}
	var roots []string
	for _, entry := range t.entries {
		if role := RoleOf(entry.Path); !entry.Mode.Regular() || role == RoleVendored || role == RoleDocs || role == RoleWebsite || role == RoleCI {
			continue
		}
		if root, kind := toolRoot(entry.Path); kind != "" && kinds[root] == "" {
			kinds[root], first[root], roots = kind, entry.Path, append(roots, root)
		}
	}
	sortByNearness(roots, near)
	var tools []FaultTool
	for _, entry := range toolWords {
		found := slices.DeleteFunc(slices.Clone(roots), func(root string) bool { return kinds[root] != entry[0] })
		for _, root := range found[:min(len(found), perKind)] {
			tools = append(tools, FaultTool{entry[0], root, first[root], 1})
		}
	}
	return tools
}

// toolRoot returns the shortest start of a path that names a tool.
func toolRoot(file string) (root, kind string) {
	end := 0
	for part := range strings.SplitSeq(file, "/") {
		end += len(part) + 1
		for word := range strings.FieldsFuncSeq(strings.ToLower(part), func(r rune) bool { return r < 'a' || r > 'z' }) {
			for _, entry := range toolWords {
				if among(word, entry[1]) && (word != "framework" || RoleOf(path.Join(file[:end-1], "x.go")) == RoleTest) {
					return file[:end-1], entry[0]
				}
			}
		}
	}
	return "", ""
}
