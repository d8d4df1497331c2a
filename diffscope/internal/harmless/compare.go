package harmless

import (
	"context"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
)

// What a harmless edit can touch.
const (
	Comments     = "comments"
	Formatting   = "formatting"
	Imports      = "imports"
	LogText      = "log text"
	LocalNames   = "local names"
	PrivateNames = "private names"
	InlineTests  = "inline tests"
	OwnVersion   = "version number"
)

// Proof says how the two sides of a file differ, where that is in harmless ways alone.
type Proof struct {
	Reasons []string
	// Renames maps old names to new. They are harmless only if Private says so of the whole change.
	Renames map[string]string
	// Releases maps each old release number to the new. They are harmless only if a manifest declares them.
	Releases map[string]string
}

// Compare returns nil unless both forms do the same, but for renames.
func Compare(ctx context.Context, project *source.Tree, before, after *Form) *Proof {
	if len(before.atoms) != len(after.atoms) {
		return nil
	}
	proof := &Proof{Renames: map[string]string{}, Releases: map[string]string{}}
	var renamesLocals bool
	for i, old := range before.atoms {
		switch now := after.atoms[i]; {
		case sameAtom(old, now):
			renamesLocals = renamesLocals || old.Text != now.Text
		case before.isRelease(old) && after.isRelease(now):
			proof.Releases[strings.Trim(old.Text, `"'`)] = strings.Trim(now.Text, `"'`)
		case !before.mayBePrivate(i) || !after.mayBePrivate(i):
			return nil
		case proof.Renames[old.Text] != "" && proof.Renames[old.Text] != now.Text:
			return nil
		default:
			proof.Renames[old.Text] = now.Text
		}
	}
	sameOrder := slices.EqualFunc(before.imports, after.imports, func(a, b binding) bool {
		return a.Path == b.Path && a.Name == b.Name && a.at == b.at
	})
	if !sameOrder && !sameImports(ctx, project, before, after) {
		return nil
	}
	for reason, applies := range map[string]bool{
		Comments: !slices.Equal(before.remarks, after.remarks), Imports: !sameOrder,
		OwnVersion:  len(proof.Releases) > 0,
		LogText:     !renamesLocals && !slices.Equal(before.logText, after.logText),
		InlineTests: !slices.Equal(before.tests, after.tests),
		LocalNames:  renamesLocals, PrivateNames: len(proof.Renames) > 0,
	} {
		if applies {
			proof.Reasons = append(proof.Reasons, reason)
		}
	}
	slices.Sort(proof.Reasons)
	if len(proof.Reasons) == 0 {
		proof.Reasons = []string{Formatting}
	}
	return proof
}

// isRelease reports whether an atom is the whole value of a constant that is called version and no more.
func (f *Form) isRelease(literal atom) bool {
	symbol := f.file.SymbolAt(int(literal.Line))
	return literal.Kind == syntax.String && symbol != nil && len(symbol.Value) == 1 &&
		strings.EqualFold(strings.Trim(symbol.Name, "_"), "version")
}

// Parsed reports whether the parser made sense of all the code on the given lines.
func (f *Form) Parsed(lines []int) bool {
	return !slices.ContainsFunc(f.file.Unparsed, func(broken syntax.Lines) bool {
		at, _ := slices.BinarySearch(lines, broken.Line)
		for ; at < len(lines) && lines[at] <= broken.EndLine; at++ {
			// The lexer of C is sure of comments whatever the grammar says.
			code := f.file.Tokens.Within(syntax.Lines{Line: lines[at], EndLine: lines[at]})
			if f.file.Language.Family() != syntax.C || len(code) > 0 {
				return true
			}
		}
		return false
	})
}

// Inert says why a whole file does nothing in production, so that it may be added or deleted. Else it is empty.
func (f *Form) Inert() string {
	switch {
	case len(f.file.Unparsed) > 0 || len(f.imports) > 0:
	case f.file.Language == syntax.Go && len(f.atoms) == 2 && len(f.remarks) > 0:
		return Comments
	case len(f.atoms) == 0 && len(f.tests) > 0:
		return InlineTests
	}
	return ""
}

// Tests returns the file's inline tests.
func (f *Form) Tests() string { return strings.Join(f.tests, "\n") }
