package source

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/parallel"
	"github.com/testplan/testplan/internal/code/syntax"
)

const defaultMaxFiles = 40

// Query asks for symbols by name. Ask for many names at once: each file is then parsed once.
type Query struct {
	// Names are plain identifiers, without receiver or class.
	Names []string
	// Language keeps the look-up to one family of languages. Empty means all.
	Language syntax.Language
	// Tests looks in test code in place of production code.
	Tests bool
	// Near holds paths. Files close to them in the tree come first.
	Near []string
	// MaxFiles bounds the files that are parsed for each name, nearest first. Zero means 40.
	MaxFiles int
}

// Match is a symbol that a Query found. Matches are by name alone.
type Match struct {
	// Name is the name that was asked for.
	Name   string
	Path   string
	Symbol *syntax.Symbol
	// Line is that of the definition, or of the first use within Symbol.
	Line int
	// File may be an excerpt, which lacks other symbols or their bodies. Its lines are true.
	File *syntax.File
}

// Definitions finds the symbols that have one of the names, nearest first.
func (t *Tree) Definitions(ctx context.Context, query Query) ([]Match, error) {
	return t.find(ctx, query, func(symbol *syntax.Symbol, names map[string]bool, found func(string, int)) {
		if names[symbol.Name] {
			found(symbol.Name, symbol.Line)
		}
	})
}

// Callers finds the symbols that call one of the names, nearest first.
func (t *Tree) Callers(ctx context.Context, query Query) ([]Match, error) {
	return t.find(ctx, query, func(symbol *syntax.Symbol, names map[string]bool, found func(string, int)) {
		for call := range symbol.Calls() {
			if names[call.Name] {
				found(call.Name, call.Line)
			}
		}
	})
}

// Users finds the symbols, other than types, whose code mentions one of the names in any way:
// as a call, a callback, a field or a constant. A symbol's own name is no use of it.
func (t *Tree) Users(ctx context.Context, query Query) ([]Match, error) {
	return t.find(ctx, query, func(symbol *syntax.Symbol, names map[string]bool, found func(string, int)) {
		if symbol.Kind == syntax.Type {
			return
		}
		declared := false
		for _, token := range symbol.Tokens {
			switch {
			case token.Kind != syntax.Ident || !names[token.Text]:
			case token.Text == symbol.Name && !declared:
				declared = true
			default:
				found(token.Text, int(token.Line))
			}
		}
	})
}

// Occurrences is Definitions and Users of functions in one pass over the files.
func (t *Tree) Occurrences(ctx context.Context, query Query) ([]Match, error) {
	return t.find(ctx, query, func(symbol *syntax.Symbol, names map[string]bool, found func(string, int)) {
		if !symbol.Callable() {
			return
		}
		for _, token := range symbol.Tokens {
			if token.Kind == syntax.Ident && names[token.Text] {
				found(token.Text, int(token.Line))
			}
		}
	})
}

// CountFiles says how many files mention each name. It parses nothing, so it is a cheap way to drop common names.
func (t *Tree) CountFiles(ctx context.Context, query Query) (map[string]int, error) {
	holders, err := t.Mentions(ctx, query)
	counts := make(map[string]int, len(holders))
	for name, paths := range holders {
		counts[name] = len(paths)
	}
	return counts, err
}

// matcher reports each of the names that a symbol answers to, with a line.
type matcher func(symbol *syntax.Symbol, names map[string]bool, found func(name string, line int))

func (t *Tree) find(ctx context.Context, query Query, match matcher) ([]Match, error) {
	holders, err := t.Mentions(ctx, query)
	if err != nil {
		return nil, err
	}
	wanted := map[string]map[string]bool{}
	var paths []string
	for name, holding := range holders {
		sortByNearness(holding, query.Near)
		for _, path := range holding[:min(len(holding), cmp.Or(query.MaxFiles, defaultMaxFiles))] {
			if wanted[path] == nil {
				wanted[path] = map[string]bool{}
				paths = append(paths, path)
			}
			wanted[path][name] = true
		}
	}
	sortByNearness(paths, query.Near)
	matches := make([][]Match, len(paths))
	parallel.Each(len(paths), func(i int) {
		matches[i] = t.findIn(ctx, paths[i], wanted[paths[i]], query.Tests, match)
	})
	return slices.Concat(matches...), ctx.Err()
}

func (t *Tree) findIn(ctx context.Context, path string, names map[string]bool, tests bool, match matcher) []Match {
	file, err := t.excerpt(ctx, path, slices.Collect(maps.Keys(names)))
	if err != nil {
		return nil // a look-up is a best effort, and one bad file must not end it
	}
	var matches []Match
	testFile := t.Role(path) == RoleTest
	for _, symbol := range file.Symbols {
		if (testFile || symbol.Test) != tests {
			continue
		}
		first := len(matches)
		match(symbol, names, func(name string, line int) {
			if !slices.ContainsFunc(matches[first:], func(m Match) bool { return m.Name == name }) {
				matches = append(matches, Match{Name: name, Path: path, Symbol: symbol, Line: line, File: file})
			}
		})
	}
	return matches
}

// excerpt parses the part of a file that mentions names, unless the whole is at hand or is small.
func (t *Tree) excerpt(ctx context.Context, path string, names []string) (*syntax.File, error) {
	const smallFile = 4 << 10
	if file, ok := t.parsed.peek(path); ok {
		return file, nil
	}
	text, err := t.Read(path)
	if err != nil || len(text) <= smallFile {
		return t.Parse(ctx, path)
	}
	part := syntax.Excerpt(syntax.LanguageOf(path), text, names)
	if len(part) > len(text)/2 {
		return t.Parse(ctx, path)
	}
	return t.parser.Parse(ctx, path, part)
}

func sortByNearness(paths, near []string) {
	distances := make(map[string]int, len(paths))
	for _, path := range paths {
		for i, other := range near {
			if d := Distance(path, other); i == 0 || d < distances[path] {
				distances[path] = d
			}
		}
	}
	slices.SortFunc(paths, func(a, b string) int {
		return cmp.Or(cmp.Compare(distances[a], distances[b]), cmp.Compare(a, b))
	})
}

// Distance is 0 from a file to itself, 1 within a folder, and one more for each folder up or down.
func Distance(a, b string) int {
	if a == b {
		return 0
	}
	shared := 0
	for i := 0; i < len(a) && i < len(b) && a[i] == b[i]; i++ {
		if a[i] == '/' {
			shared = i + 1
		}
	}
	return 1 + strings.Count(a[shared:], "/") + strings.Count(b[shared:], "/")
}
