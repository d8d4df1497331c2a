package codediff

import (
	"slices"

	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
)

// pairSymbols returns the symbols of a file that differ between its sides.
func pairSymbols(file *File) []*Edit {
	before, after := symbolsOf(file)
	waiting := map[string][]*syntax.Symbol{}
	for _, symbol := range before {
		waiting[identity(symbol)] = append(waiting[identity(symbol)], symbol)
	}
	partners := map[*syntax.Symbol]*syntax.Symbol{}
	// Overloads share a name, so the surest matches go first.
	for _, matches := range []func(a, b *syntax.Symbol) bool{sameText, SameParams, anyPair} {
		for _, symbol := range after {
			if partners[symbol] != nil {
				continue
			}
			id := identity(symbol)
			at := slices.IndexFunc(waiting[id], func(old *syntax.Symbol) bool { return matches(old, symbol) })
			if at >= 0 {
				partners[symbol], partners[waiting[id][at]] = waiting[id][at], symbol
				waiting[id] = slices.Delete(waiting[id], at, at+1)
			}
		}
	}
	var edits []*Edit
	for _, symbol := range after {
		if old := partners[symbol]; old == nil || !sameText(old, symbol) && ownChange(file, old, symbol) {
			edits = append(edits, &Edit{File: file, Before: old, After: symbol})
		}
	}
	for _, old := range before {
		if partners[old] == nil {
			edits = append(edits, &Edit{File: file, Before: old})
		}
	}
	return edits
}

func symbolsOf(file *File) (before, after []*syntax.Symbol) {
	if file.Before == nil && file.Old != "" || file.After == nil && file.New != "" {
		if file.Role != source.RoleSource {
			return nil, nil
		}
		return sketch(file.Old, file.Removed, file.New, file.Added)
	}
	return withTopLevel(file.Before), withTopLevel(file.After)
}

// withTopLevel adds a nameless function for the statements of a script.
func withTopLevel(file *syntax.File) []*syntax.Symbol {
	if file == nil {
		return nil
	}
	if len(file.TopLevel) == 0 {
		return file.Symbols
	}
	script := &syntax.Symbol{Kind: syntax.Function, Body: file.TopLevel}
	for _, node := range file.TopLevel {
		script.Tokens = append(script.Tokens, node.Tokens...)
	}
	script.Lines = script.Tokens.Lines()
	return append(slices.Clip(file.Symbols), script)
}

func identity(symbol *syntax.Symbol) string { return string(symbol.Kind) + " " + symbol.FullName() }

func sameText(a, b *syntax.Symbol) bool { return a.Tokens.Equal(b.Tokens) }
func anyPair(_, _ *syntax.Symbol) bool  { return true }

// SameParams reports whether two functions take the same types.
func SameParams(a, b *syntax.Symbol) bool {
	return slices.EqualFunc(a.Params, b.Params, func(p, q syntax.Param) bool { return p.Type.Equal(q.Type) })
}

// ownChange is false for a class that differs only inside its methods.
func ownChange(file *File, before, after *syntax.Symbol) bool {
	return after.Kind != syntax.Type || !withoutMethods(file.Before, before).Equal(withoutMethods(file.After, after))
}

func withoutMethods(file *syntax.File, typ *syntax.Symbol) syntax.Tokens {
	var kept syntax.Tokens
	rest := typ.Tokens
	for _, member := range file.Symbols[slices.Index(file.Symbols, typ)+1:] {
		if member.Line > typ.EndLine {
			break
		}
		if !member.Callable() || member.Abstract || len(member.Tokens) == 0 {
			continue
		}
		if at := slices.Index(rest, member.Tokens[0]); at >= 0 {
			kept, rest = append(kept, rest[:at]...), rest[min(len(rest), at+len(member.Tokens)):]
		}
	}
	return append(kept, rest...)
}

const (
	// renameLikeness is the share of tokens that a deleted and an added function must have in common to be one.
	renameLikeness = 0.7
	// maxRenamePairs keeps the search for renames from growing with the square of a huge diff.
	maxRenamePairs = 2500
	minRenameSize  = 30
)

// joinRenamed turns a deleted function and an added one into one edit, where they are in one file and much alike.
func joinRenamed(edits []*Edit) []*Edit {
	added, deleted := map[*File][]*Edit{}, map[*File][]*Edit{}
	for _, edit := range edits {
		switch {
		case !edit.Symbol().Callable() || len(edit.Symbol().Tokens) < minRenameSize:
		case edit.Before == nil:
			added[edit.File] = append(added[edit.File], edit)
		case edit.After == nil:
			deleted[edit.File] = append(deleted[edit.File], edit)
		}
	}
	return slices.DeleteFunc(edits, func(gone *Edit) bool {
		pairs := len(added[gone.File]) * len(deleted[gone.File])
		if gone.After != nil || pairs > maxRenamePairs || !slices.Contains(deleted[gone.File], gone) {
			return false
		}
		for _, successor := range added[gone.File] {
			if successor.Before == nil && likeness(gone.Before.Tokens, successor.After.Tokens) >= renameLikeness {
				successor.Before = gone.Before
				return true
			}
		}
		return false
	})
}

// likeness is the share of their names and literals that two runs have in common, from 0 to 1.
func likeness(a, b syntax.Tokens) float64 {
	counts := map[string]int{}
	total, shared := 0, 0
	for _, token := range a {
		if token.Kind != syntax.Punct {
			counts[token.Text]++
			total++
		}
	}
	for _, token := range b {
		if token.Kind != syntax.Punct {
			total++
			if counts[token.Text] > 0 {
				counts[token.Text]--
				shared += 2
			}
		}
	}
	return float64(shared) / float64(max(total, 1))
}
