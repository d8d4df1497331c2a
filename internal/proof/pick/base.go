package pick

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"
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
func BaseFiles(ctx context.Context, change *source.Pair, with proof.Settings) ([]proof.File, error) {
	var files []proof.File
	for _, name := range changedTestCode(change.Head, change.Base, with) {
		text, err := change.Head.Read(name)
		if errors.Is(err, git.ErrTooLarge) {
			continue // It is borrowed.
		}
		if err != nil {
			return nil, err
		}
		file, needed, err := ForBase(ctx, change, proof.File{Path: name, Content: text})
		if err != nil {
			return nil, err
		}
		if needed {
			files = append(files, file)
		}
	}
	for _, name := range changedPaths(change.Base, change.Head) {
		if strings.HasSuffix(name, "_test.go") && !change.Head.Has(name) {
			files = append(files, proof.File{Path: name, Content: leftOut})
		}
	}
	return files, nil
}

// Borrowed lists the paths of tests and their data that the base must take straight from the change's commit, since
// BaseFiles cannot say it: links, programs, large files, and data that the change removes.
func Borrowed(change *source.Pair, with proof.Settings) []string {
	isTests := func(tree *source.Tree, file string) bool {
		return tree.Role(file) == source.RoleTest || isTestByName(file, with)
	}
	before := map[string]git.Entry{}
	for _, entry := range change.Base.Entries() {
		before[entry.Path] = entry
	}
	var paths []string
	for _, entry := range change.Head.Entries() {
		old, existed := before[entry.Path]
		delete(before, entry.Path)
		if entry == old || !isTests(change.Head, entry.Path) {
			continue
		}
		_, err := change.Head.Read(entry.Path)
		if err != nil || entry.Mode != git.ModeFile || existed && old.Mode != entry.Mode {
			paths = append(paths, entry.Path)
		}
	}
	// Removed code and manifests stay, since the base's own build may name them.
	for _, file := range slices.Sorted(maps.Keys(before)) {
		role := source.RoleOf(path.Base(file))
		isData := language.Of(file) == "" && role != source.RoleBuild && role != source.RoleDependency
		if (isData || liesUnderAFile(change.Head, file)) && isTests(change.Base, file) {
			paths = append(paths, file)
		}
	}
	return paths
}

func liesUnderAFile(tree *source.Tree, file string) bool {
	dir := path.Dir(file)
	return dir != "." && (tree.Has(dir) || liesUnderAFile(tree, dir))
}

// HasNewModule reports a test in a Rust file that the base cannot compile without the test code that declares it.
func HasNewModule(change *source.Pair, tests []proof.Test) bool {
	return slices.ContainsFunc(tests, func(test proof.Test) bool {
		dir := path.Dir(test.Path)
		isRoot := path.Base(dir) == "tests" && change.Head.Has(path.Join(dir, "../Cargo.toml"))
		return language.Of(test.Path) == language.Rust && !isRoot && change.Head.Has(test.Path) &&
			!change.Base.Has(test.Path)
	})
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
