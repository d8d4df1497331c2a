// Package codediff pairs the symbols of both sides of a diff, and the steps within each pair.
package codediff

import (
	"cmp"
	"slices"

	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/parallel"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
)

// File is both sides of one changed path.
type File struct {
	// OldPath is empty unless the file was renamed or copied.
	Path, OldPath string
	Role          source.Role
	Old, New      string
	// Before and After are nil where that side is absent or was not parsed.
	Before, After *syntax.File
	// Removed and Added number the changed lines of Old and of New, in order.
	Removed, Added []int
}

// BasePath is the file's path in the base.
func (f *File) BasePath() string { return cmp.Or(f.OldPath, f.Path) }

// Language is the file's language, or empty where it has no parser.
func (f *File) Language() language.Language { return language.Of(f.Path) }

// Edit is one symbol that was added, modified or deleted.
type Edit struct {
	File *File
	// Before is nil for an added symbol, and After for a deleted one.
	// The name is empty for code outside any symbol.
	Before, After *syntax.Symbol
	// Old and New are the steps of each side in source order, without logging.
	Old, New []*syntax.Node
	Deltas   []Delta

	twins map[*syntax.Node]*syntax.Node
}

// Symbol is the symbol as it is now, or as it last was.
func (e *Edit) Symbol() *syntax.Symbol { return cmp.Or(e.After, e.Before) }

// Modified reports whether the symbol is on both sides.
func (e *Edit) Modified() bool { return e.Before != nil && e.After != nil }

// Twin returns the step on the other side that is the same as step or was reworded from it, or nil.
func (e *Edit) Twin(step *syntax.Node) *syntax.Node { return e.twins[step] }

// FirstChangedLine is a changed line of the symbol, in the base for a deleted one.
func (e *Edit) FirstChangedLine() int {
	if e.After == nil {
		return e.Before.Line
	}
	for _, delta := range e.Deltas {
		if delta.New != nil {
			return delta.New.Line
		}
	}
	if len(e.Deltas) > 0 {
		return e.LineAfter(e.Deltas[0].Old.Line)
	}
	at, _ := slices.BinarySearch(e.File.Added, e.After.Line)
	if at < len(e.File.Added) && e.After.Contains(e.File.Added[at]) {
		return e.File.Added[at]
	}
	return e.After.Line
}

// LineAfter returns the line of the modified symbol that now stands where a line of the base stood.
func (e *Edit) LineAfter(baseLine int) int {
	for _, step := range e.Old {
		if twin := e.Twin(step); twin != nil && step.Line >= baseLine {
			return twin.Line
		}
	}
	return e.After.EndLine
}

// Edits compares the symbols of every file. It leaves out test code.
func Edits(files []*File) []*Edit {
	var edits []*Edit
	for _, file := range files {
		edits = append(edits, pairSymbols(file)...)
	}
	edits = slices.DeleteFunc(edits, func(e *Edit) bool { return e.File.Role == source.RoleTest || e.Symbol().Test })
	edits = joinRenamed(edits)
	parallel.Each(len(edits), func(i int) { edits[i].compareSteps() })
	markRelocated(edits)
	markForced(edits)
	return edits
}
