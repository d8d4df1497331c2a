package prove

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/code/graph"
	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/planning/dossier"
)

// neighbours returns the existing tests from which the new one can best take its set-up, best first.
func (e *evidence) neighbours(ctx context.Context) []graph.Decl {
	const most = 3
	type scored struct {
		graph.Decl
		score int
	}
	var all []scored
	files := e.testFiles()
	parsed := e.head.ParseAll(ctx, files)
	for _, file := range files {
		if parsed[file] == nil {
			continue
		}
		for _, symbol := range source.Cases(parsed[file], e.head.Role(file)) {
			test := graph.Decl{Symbol: symbol, Path: file, File: parsed[file]}
			all = append(all, scored{test, e.likeness(test)})
		}
	}
	slices.SortStableFunc(all, func(a, b scored) int { return b.score - a.score })
	var best []graph.Decl
	for _, test := range first(all, most) {
		best = append(best, test.Decl)
	}
	return best
}

// testFiles lists the files whose tests reach the change, and those nearest to the target.
func (e *evidence) testFiles() []string {
	const nearest = 6
	var files []string
	for _, file := range e.head.Paths() {
		if language.Of(file).Family() == e.language.Family() && source.RoleOf(file) == source.RoleTest {
			files = append(files, file)
		}
	}
	remoteness := func(file string) int {
		distance := 2 * source.Distance(file, e.anchor)
		if strings.Contains(path.Base(file), language.Stem(e.atFault)) {
			distance -= 3
		}
		return distance
	}
	slices.SortStableFunc(files, func(a, b string) int { return remoteness(a) - remoteness(b) })
	files = first(files, nearest)
	for _, test := range e.scope.Tests {
		if language.Of(test.Path).Family() == e.language.Family() && !slices.Contains(files, test.Path) {
			files = append(files, test.Path)
		}
	}
	return files
}

// likeness is high for a short test that uses what the subject names, and whose helpers the target can see.
func (e *evidence) likeness(test graph.Decl) int {
	const named, inChange, reaches, beside, linesEachPoint = 12, 6, 2, 3, 40
	shared := map[string]bool{}
	for name := range test.Tokens.Identifiers() {
		if slices.Contains(e.names, name) {
			shared[name] = true
		}
	}
	score := len(shared) - (test.EndLine-test.Line)/linesEachPoint
	if slices.Contains(e.names, test.Name) {
		score += named
	}
	isTest := func(known diffscope.Test) bool { return known.Path == test.Path && known.Name == test.Name }
	if at := slices.IndexFunc(e.scope.Tests, isTest); at >= 0 {
		score += reaches
		if e.scope.Tests[at].InChange {
			score += inChange
		}
	}
	if strings.HasPrefix(test.Path, path.Dir(e.anchor)+"/") || path.Dir(test.Path) == path.Dir(e.anchor) {
		score += beside
	}
	return score
}

// showTest returns a test, after the imports and build tags at the top of its file.
func (e *evidence) showTest(test graph.Decl) []dossier.Piece {
	const topLines, testLines = 60, 110
	end := 1
	for _, imported := range test.File.Imports {
		if imported.Line < test.Line {
			end = max(end, imported.Line)
		}
	}
	top := e.Code(dossier.SectionTestCode, "the top of the file", test.Path, syntax.Lines{Line: 1, EndLine: end + 1},
		topLines)
	return []dossier.Piece{top, e.Code(dossier.SectionTestCode, test.FullName(), test.Path, test.Lines, testLines)}
}

// helpers returns the test code that the subject names or the tests use, and the first lines of
// the other helpers in the same files.
func (e *evidence) helpers(ctx context.Context, tests []graph.Decl) (used, others []dossier.Piece) {
	const helperLines = 45
	wanted := slices.Clone(e.names)
	for _, test := range tests {
		wanted = slices.AppendSeq(wanted, test.Tokens.Identifiers())
	}
	var found []graph.Decl
	for _, file := range e.helperFiles(ctx, tests) {
		parsed, err := e.head.Parse(ctx, file)
		if err != nil {
			continue
		}
		list := dossier.Item(dossier.SectionTesting, "%s also has:", file)
		list.Divisible = true
		for _, helper := range source.Helpers(parsed, source.RoleTest) {
			decl := graph.Decl{Symbol: helper, Path: file, File: parsed}
			if slices.Contains(wanted, helper.Name) || setsUp(decl, tests) {
				found = append(found, decl)
			} else if helper.Callable() {
				list.Lines = append(list.Lines, signature(decl))
			}
		}
		if len(list.Lines) > 1 {
			others = append(others, list)
		}
	}
	// Set-up that runs unasked is not in wanted, and so comes first.
	slices.SortStableFunc(found, func(a, b graph.Decl) int {
		return cmp.Compare(slices.Index(wanted, a.Name), slices.Index(wanted, b.Name))
	})
	for _, helper := range found {
		used = append(used, e.Code(dossier.SectionTestCode, "helper", helper.Path, helper.Lines, helperLines))
	}
	return used, others
}

// signature is a helper's first line, as an entry of a list within a list.
func signature(helper graph.Decl) dossier.Line {
	text := strings.TrimSpace(lineOf(helper.File.Source, helper.Line))
	if helper.Owner != "" && !strings.Contains(text, helper.Owner) {
		text = helper.Owner + ": " + text
	}
	return dossier.Line{Text: "  " + dossier.Item(dossier.SectionTesting, "%s", text).Lines[0].Text}
}

func lineOf(text string, number int) string {
	for line := range strings.Lines(text) {
		number--
		if number == 0 {
			return line
		}
	}
	return ""
}

// setsUp reports whether a framework runs the helper before one of the tests: it prepares a Go
// package, or is named or marked as set-up in the test's class or in one that the class extends.
func setsUp(helper graph.Decl, tests []graph.Decl) bool {
	if helper.File.Language == language.Go {
		return helper.Owner == "" && (helper.Name == "init" || helper.Name == "TestMain")
	}
	marks := strings.ToLower(helper.Name + strings.Join(helper.Attributes, " "))
	if !strings.HasPrefix(marks, "setup") && !strings.Contains(marks, "@before") {
		return false
	}
	return slices.ContainsFunc(tests, func(test graph.Decl) bool {
		return slices.ContainsFunc(test.File.Symbols, func(class *syntax.Symbol) bool {
			hasHelper := class.Name == helper.Owner || slices.Contains(class.Supers, helper.Owner)
			return class.Name == test.Owner && hasHelper
		})
	})
}

// helperFiles lists the tests' own files, and the test code that they call or that the subject names.
func (e *evidence) helperFiles(ctx context.Context, tests []graph.Decl) []string {
	const most = 6
	var files []string
	add := func(file string) {
		isTestCode := e.head.Role(file) == source.RoleTest || source.IsTestSupport(file)
		if isTestCode && !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	for _, test := range tests {
		for _, link := range graph.Of(e.head).Callees(ctx, test) {
			add(link.To.Path)
		}
		add(test.Path)
	}
	for _, name := range e.names {
		if declarers := e.head.Declarers(ctx, e.language, true, name); len(declarers) == 1 {
			add(declarers[0].Path)
		}
	}
	return first(files, most)
}

func first[T any](items []T, n int) []T { return items[:min(len(items), n)] }
