package pick

import (
	"context"
	"errors"
	"strings"

	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/git"
	"github.com/testplan/testplan/internal/proof"
)

// leftOut stands in for a Go test file that the change removes, whose declarations may have moved to another.
const leftOut = "//go:build ignore\n\npackage removed\n"

// BaseFiles returns what gives the base the change's tests, helpers and test data, and none of its other code.
func BaseFiles(ctx context.Context, change *source.Pair) ([]proof.File, error) {
	var files []proof.File
	for _, path := range changedPaths(change.Head, change.Base) {
		if !mayHoldTests(change.Head, path) {
			continue
		}
		text, err := change.Head.Read(path)
		if errors.Is(err, git.ErrTooLarge) {
			continue
		}
		if err != nil {
			return nil, err
		}
		file, needed, err := ForBase(ctx, change, proof.File{Path: path, Content: text})
		if err != nil {
			return nil, err
		}
		if needed {
			files = append(files, file)
		}
	}
	for _, path := range changedPaths(change.Base, change.Head) {
		if strings.HasSuffix(path, "_test.go") && !change.Head.Has(path) {
			files = append(files, proof.File{Path: path, Content: leftOut})
		}
	}
	return files, nil
}

// ForBase returns the base's version of a file with tests. That is the file itself, unless it is Rust code that
// holds its own tests: laying that over the base would bring the change along, so only its tests are moved.
func ForBase(ctx context.Context, change *source.Pair, file proof.File) (proof.File, bool, error) {
	isCode := change.Head.Role(file.Path) != source.RoleTest && !change.Head.IsTestModule(file.Path)
	if language.Of(file.Path) != language.Rust || !isCode || !change.Head.Has(file.Path) {
		return file, true, nil
	}
	if !change.Base.Has(file.Path) {
		return proof.File{}, false, nil
	}
	old, err := change.Base.Parse(ctx, file.Path)
	if err != nil {
		return proof.File{}, false, err
	}
	changed, err := change.Head.Parser().Parse(ctx, file.Path, file.Content)
	if err != nil {
		return proof.File{}, false, err
	}
	code, oldTests := splitRust(old)
	_, tests := splitRust(changed)
	return proof.File{Path: file.Path, Content: code + "\n" + tests}, tests != oldTests, nil
}

// splitRust takes out of a file the top-level items that are compiled only for tests.
func splitRust(file *syntax.File) (code, tests string) {
	start := 0
	for rest := file.Tokens; len(rest) > 0; {
		length, isTest := rustItem(rest)
		end := rest[length-1].End() // The comments before an item go with it.
		if isTest {
			tests += file.Source[start:end]
		} else {
			code += file.Source[start:end]
		}
		start, rest = end, rest[length:]
	}
	return code + file.Source[start:], tests
}

// rustItem counts the tokens of the item that comes first, attributes included.
func rustItem(tokens syntax.Tokens) (length int, isTest bool) {
	depth, attribute := 0, -1
	for i, token := range tokens {
		switch token.Text {
		case "#":
			if depth == 0 {
				attribute = i
			}
		case "(", "[", "{":
			depth++
		case ")", "]", "}":
			depth--
		}
		next := tokens[min(i+1, len(tokens)-1)].Text
		switch {
		case depth > 0:
		case token.Text == "]" && attribute >= 0 && tokens[attribute+1].Text == "!":
			return i + 1, false // It belongs to the file.
		case token.Text == "]" && attribute >= 0:
			isTest = isTest || syntax.IsRustTestAttribute(tokens[attribute:i+1].String())
			attribute = -1
		case token.Text == ";", token.Text == "}" && next != ";" && next != ".":
			return i + 1, isTest
		}
	}
	return len(tokens), isTest
}
