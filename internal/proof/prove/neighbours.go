package prove

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/code/graph"
	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/code/words"
	"github.com/testplan/testplan/internal/planning/dossier"
	"github.com/testplan/testplan/internal/take"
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
	for _, test := range take.First(all, most) {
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
	files = take.First(files, nearest)
	for _, test := range e.scope.Tests {
		if language.Of(test.Path).Family() == e.language.Family() && !slices.Contains(files, test.Path) {
			files = append(files, test.Path)
		}
	}
	return files
}

// likeness is high for a short test that is named like the subject, uses what it names, and lies near the target.
func (e *evidence) likeness(test graph.Decl) int {
	const named, namedAlike, inChange, reaches, beside, linesEachPoint = 12, 8, 6, 2, 3, 40
	shared := map[string]bool{}
	for name := range test.Tokens.Identifiers() {
		if slices.Contains(e.names, name) {
			shared[name] = true
		}
	}
	score := len(shared) + int(namedAlike*echo(test.Name, e.words)) - (test.EndLine-test.Line)/linesEachPoint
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

// showTest returns a test, after the imports, build tags and hooks at the top of its file.
func (e *evidence) showTest(test graph.Decl) []dossier.Piece {
	const topLines, testLines = 60, 110
	end := 1
	for _, imported := range test.File.Imports {
		if imported.Line < test.Line {
			end = max(end, imported.Line)
		}
	}
	// Tests that are declared by calls take their set-up from hooks and variables above the first of them.
	if test.File.Language.Facts().Tests.Opener.Matches(test.Tokens[0].Text) {
		end = source.Cases(test.File, source.RoleTest)[0].Line - 2
	}
	top := e.Code(dossier.SectionTestCode, "the top of the file", test.Path, syntax.Lines{Line: 1, EndLine: end + 1},
		topLines)
	return []dossier.Piece{top, e.Code(dossier.SectionTestCode, test.FullName(), test.Path, test.Lines, testLines)}
}

// echo is the share of a name's words that a text has too, from 0 to 1.
func echo(name string, text []string) float64 {
	const shortest = 4 // Shorter words are in any text.
	isCommon := func(word string) bool { return word == "test" || len(word) < shortest }
	own := slices.DeleteFunc(words.Split(name), isCommon)
	shared := 0
	for _, word := range own {
		if slices.Contains(text, word) {
			shared++
		}
	}
	return float64(shared) / float64(max(len(own), 1))
}
