package harmless

import (
	"regexp"
	"slices"
	"strings"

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
}

// Compare returns nil unless both forms do the same, but for renames.
func Compare(before, after *Form) *Proof {
	if len(before.atoms) != len(after.atoms) || !sameImports(before, after) {
		return nil
	}
	proof := &Proof{Renames: map[string]string{}}
	var renamesLocals, changesVersion bool
	for i, old := range before.atoms {
		switch now := after.atoms[i]; {
		case sameAtom(old, now):
			renamesLocals = renamesLocals || old.Text != now.Text
		case isOwnVersion(before, i) && isOwnVersion(after, i):
			changesVersion = true
		case !before.mayBePrivate(i) || !after.mayBePrivate(i):
			return nil
		case proof.Renames[old.Text] != "" && proof.Renames[old.Text] != now.Text:
			return nil
		default:
			proof.Renames[old.Text] = now.Text
		}
	}
	sameOrder := slices.EqualFunc(before.imports, after.imports, func(a, b binding) bool {
		return a.Path == b.Path && a.Name == b.Name
	})
	for reason, applies := range map[string]bool{
		Comments: !slices.Equal(before.remarks, after.remarks), Imports: !sameOrder, OwnVersion: changesVersion,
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

// SameSchema reports whether two schemas with the comments of C differ only in comments and layout.
func SameSchema(before, after string) bool {
	old, now := syntax.LexC(before), syntax.LexC(after)
	// Some generators take struct tags from comments.
	return old.Tokens.Equal(now.Tokens) && len(old.Unparsed)+len(now.Unparsed) == 0 &&
		!strings.Contains(old.Comments.Key()+now.Comments.Key(), "tags:") &&
		!strings.Contains(before+after, "@inject")
}

var longValue = regexp.MustCompile(`(?m)"""|'''|[:-] +([&!]\S* +)*[|>][-+0-9]*\s*(#.*)?$|\\\s*$`)

// SameSettings reports whether two files of settings differ only in lines that are comments or blank.
func SameSettings(before, after string) bool {
	settings := func(text string) (lines []string) {
		for line := range strings.Lines(text) {
			trimmed := strings.TrimSpace(line)
			isComment := trimmed == "#" || strings.HasPrefix(trimmed, "# ") || strings.HasPrefix(trimmed, "##")
			if trimmed != "" && !isComment {
				lines = append(lines, strings.TrimRight(line, "\r\n"))
			}
		}
		return lines
	}
	// In a value of several lines, a hash is text.
	return !longValue.MatchString(before) && !longValue.MatchString(after) &&
		slices.Equal(settings(before), settings(after))
}
