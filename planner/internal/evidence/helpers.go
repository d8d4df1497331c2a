package evidence

import (
	"path"
	"slices"
	"strings"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/code/words"
	"github.com/testplan/testplan/internal/take"
)

const (
	maxHelpers     = 12
	maxHelperFiles = 8
)

var helperFiles = words.Of("helper* util* testutil* testing harness fixture* conftest common base")

// helpersNear finds the test code that the tests around the change call most.
func helpersNear(request Request, files []string, parsed map[string]*syntax.File) []Helper {
	tree, scope := request.Head, request.Scope
	calls := map[string]int{}
	var helpers []Helper
	for _, file := range files {
		if parsed[file] == nil {
			continue
		}
		lines := strings.Split(parsed[file].Source, "\n")
		shared := source.Helpers(parsed[file], tree.Role(file))
		for _, symbol := range slices.Concat(source.Cases(parsed[file], tree.Role(file)), shared) {
			countCalls(calls, symbol, reachesChange(scope, file, symbol))
		}
		for _, symbol := range shared {
			if setsUp(symbol) && symbol.Line >= 1 && symbol.Line <= len(lines) {
				signature := strings.TrimRight(strings.TrimSpace(lines[symbol.Line-1]), " {")
				helpers = append(helpers, Helper{
					Name: symbol.Name, Signature: signature, Path: file, Line: symbol.Line,
				})
			}
		}
	}
	helpers = slices.DeleteFunc(helpers, func(h Helper) bool { return calls[h.Name] < 2 })
	slices.SortStableFunc(helpers, func(a, b Helper) int { return calls[b.Name] - calls[a.Name] })
	return take.First(helpers, maxHelpers)
}

// testsNear ranks the tests that do not reach the change by what their names share with it.
func testsNear(request Request, files []string, parsed map[string]*syntax.File) []diffscope.Test {
	subject := request.Title
	for _, symbol := range request.Scope.Symbols {
		subject += " " + symbol.Name
	}
	wanted, shared := terms(subject), map[string]int{}
	var others []diffscope.Test
	for _, file := range files {
		if parsed[file] == nil {
			continue
		}
		for _, test := range source.Cases(parsed[file], request.Head.Role(file)) {
			if !reachesChange(request.Scope, file, test) {
				near := diffscope.Test{Name: test.Name, Path: file, Line: test.Line, EndLine: test.EndLine}
				others = append(others, near)
				shared[test.Name] = countShared(wanted, test.Name)
			}
		}
	}
	slices.SortStableFunc(others, func(a, b diffscope.Test) int { return shared[b.Name] - shared[a.Name] })
	return others
}

var assertionWords = words.Of("assert require check")

// setsUp leaves out assertions, and methods, whose names alone do not tell them from those of production code.
func setsUp(helper *syntax.Symbol) bool {
	return helper.Kind != syntax.Method && len(words.Split(helper.Name)) > 1 && !assertionWords.Starts(helper.Name)
}

func countCalls(calls map[string]int, caller *syntax.Symbol, reaches bool) {
	weight := 1
	if reaches {
		weight = 20
	}
	seen := map[string]bool{}
	for call := range caller.Calls() {
		if !seen[call.Name] {
			seen[call.Name] = true
			calls[call.Name] += weight
		}
	}
}

func reachesChange(scope *diffscope.Scope, file string, symbol *syntax.Symbol) bool {
	isIt := func(t diffscope.Test) bool { return t.Path == file && t.Name == symbol.Name }
	return slices.ContainsFunc(scope.Tests, isIt)
}

// testFilesNear lists the files of the tests that reach the change or are part of it, and
// the shared test code beside them. Where no test reaches it, its folder's other tests follow.
func testFilesNear(tree *source.Tree, scope *diffscope.Scope) []string {
	var files, folders []string
	for _, test := range scope.Tests {
		if len(files) < maxHelperFiles/2 && !slices.Contains(files, test.Path) {
			files, folders = append(files, test.Path), append(folders, path.Dir(test.Path))
		}
	}
	for _, file := range scope.Files {
		isTest := tree.Role(file.Path) == source.RoleTest
		if len(files) < maxHelperFiles/2 && isTest && !slices.Contains(files, file.Path) {
			files = append(files, file.Path)
		}
	}
	subject := ""
	if len(scope.Symbols) > 0 {
		subject = language.Stem(scope.Symbols[0].Path)
		folders = append(folders, path.Dir(scope.Symbols[0].Path))
	}
	var others []string
	for _, file := range tree.Paths() {
		isNear := slices.Contains(folders, path.Dir(file)) && tree.Role(file) == source.RoleTest
		if !isNear || slices.Contains(files, file) {
			continue
		}
		name := path.Base(file)
		testsSubject := subject != "" && language.IsTestFile(file) && strings.Contains(name, subject)
		if helperFiles.In(name) || testsSubject {
			files = append(files, file)
		} else if len(scope.Tests) == 0 {
			others = append(others, file)
		}
	}
	files = append(files, others...)
	return take.First(files, maxHelperFiles)
}
