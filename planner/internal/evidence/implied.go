package evidence

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/code/quote"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/code/words"
	"github.com/testplan/testplan/internal/take"
	"github.com/testplan/testplan/plan"
)

var (
	errorName        = regexp.MustCompile(`\b(?:Err[A-Z]\w+|[A-Z]\w{3,}(?:Error|Exception))\b|\bError::([A-Z]\w+)`)
	errorDeclaration = regexp.MustCompile(`^\s*(?:(?:var|type|class|struct|pub|public|export|static|final)\s+)*` +
		`(\w+)\s*(?:$|[=({,:]|extends|struct)`)
)

// errorClaims infers a promise from each error that the changed code names and the repository
// declares: that the condition is detected, and reported as that error.
func errorClaims(tree *source.Tree, scope *diffscope.Scope) []candidate {
	wanted := errorsNamed(tree, scope)
	var found []candidate
	if len(wanted) == 0 {
		return nil
	}
	eachFile(tree, codeAround(tree, scope), func(file, text string) {
		for _, name := range wanted {
			at, declared := declarationOf(name, text)
			categories := categoriesOf(words.TextOf(at.text))
			if !declared || len(categories) == 0 {
				continue
			}
			found = append(found, candidate{used: true, Claim: Claim{
				Text:       fmt.Sprintf("Callers get `%s` when its condition holds, and only then", name),
				Categories: categories,
				Source:     plan.Citation{Path: file, Line: at.number, Quote: quote.Shorten(at.text)},
				Inferred:   true, Origin: OriginError, Symbol: name,
			}})
		}
	})
	return found
}

func errorsNamed(tree *source.Tree, scope *diffscope.Scope) []string {
	const maxSymbols, maxErrors = 5, 12
	var names []string
	for _, symbol := range take.First(scope.Symbols, maxSymbols) {
		text, err := tree.Read(symbol.Path)
		lines := strings.Split(text, "\n")
		inFile := symbol.Line >= 1 && symbol.Line <= symbol.EndLine && symbol.EndLine <= len(lines)
		if err != nil || symbol.Status == "deleted" || !inFile {
			continue
		}
		body := strings.Join(lines[symbol.Line-1:symbol.EndLine], "\n")
		for _, match := range errorName.FindAllStringSubmatch(body, -1) {
			if name := strings.TrimPrefix(match[0], "Error::"); !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return take.First(names, maxErrors)
}

func declarationOf(name, text string) (line, bool) {
	if syntax.IndexWord(text, name) < 0 {
		return line{}, false
	}
	for i, l := range strings.Split(text, "\n") {
		if !strings.Contains(l, name) {
			continue
		}
		if match := errorDeclaration.FindStringSubmatch(l); match != nil && match[1] == name {
			return line{i + 1, l}, true
		}
	}
	return line{}, false
}

// assertingWords make a test's name a statement, as in "leader keeps entries after restart".
var assertingWords = words.Phrases(`
		not, no, never, only, after, before, survive*, keeps, preserve*, reject*, cannot, must, should, does,
		doesnt, is, are, when, while, during, despite, under, across`)

// testClaims infers promises from the names of the tests that reach the change.
func testClaims(scope *diffscope.Scope) []candidate {
	var found []candidate
	for _, test := range scope.Tests {
		parts := slices.DeleteFunc(words.Split(test.Name), func(word string) bool { return word == "test" })
		wording := words.TextOf(test.Name)
		categories := categoriesOf(wording)
		if len(parts) < 4 || len(categories) == 0 || !wording.Has(assertingWords) {
			continue
		}
		found = append(found, candidate{Claim: Claim{
			Text:       "A test pins this: " + strings.Join(parts, " "),
			Categories: categories,
			Source:     plan.Citation{Path: test.Path, Line: test.Line, Quote: test.Name},
			Inferred:   true, Origin: OriginTest,
		}})
	}
	return found
}
