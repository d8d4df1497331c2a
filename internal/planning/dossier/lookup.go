package dossier

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/code/graph"
	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/take"
	"github.com/testplan/testplan/plan"
)

// Lookup is a model's request to see more. It reaches the two commits, and nothing else.
type Lookup struct {
	Kind   string `json:"kind" enum:"lookup"`
	Target string `json:"target"`
}

const (
	kindDefinition = "definition"
	kindCallers    = "callers"
	kindLines      = "lines"
	kindSearch     = "search"
)

// LookupKinds lists the values of Lookup.Kind.
func LookupKinds() []string { return []string{kindDefinition, kindCallers, kindLines, kindSearch} }

// MaxLookups is how many look-ups of one reply are answered.
const MaxLookups = 8

const (
	lookupLines = 400
	callerLines = 40
	lookupFiles = 15
	maxTarget   = 300
)

// LookUp answers look-ups. The best piece of each answer ranks above the second best of any, so
// that a common name does not crowd out the rest, and short answers rank above long ones.
func (d *Dossier) LookUp(ctx context.Context, lookups []Lookup) []Piece {
	var answers [][]Piece
	longest := 0
	for _, lookup := range take.First(lookups, MaxLookups) {
		target, _, _ := strings.Cut(strings.Trim(lookup.Target, " \t\n`"), "\n")
		if target == "" || len(target) > maxTarget || strings.Contains(target, "\x00") {
			continue
		}
		found := d.answer(ctx, lookup.Kind, target)
		found = slices.DeleteFunc(found, func(p Piece) bool { return len(p.Lines) == 0 })
		if len(found) == 0 {
			found = []Piece{Item(SectionLookups, "%s %s: nothing found", lookup.Kind, target)}
		}
		answers, longest = append(answers, found), max(longest, len(found))
	}
	slices.SortStableFunc(answers, func(a, b []Piece) int { return cmp.Compare(a[0].Tokens(), b[0].Tokens()) })
	var pieces []Piece
	for round := range longest {
		for _, answer := range answers {
			if round < len(answer) {
				pieces = append(pieces, answer[round])
			}
		}
	}
	return pieces
}

var identifier = regexp.MustCompile(`[A-Za-z_]\w*`)

func (d *Dossier) answer(ctx context.Context, kind, target string) []Piece {
	if kind == kindLines {
		return d.lineRange(target)
	}
	names := identifier.FindAllString(strings.TrimSuffix(target, "()"), -1)
	if kind == kindSearch || len(names) == 0 {
		return d.search(ctx, target)
	}
	name, qualifiers := names[len(names)-1], names[:len(names)-1]
	find := d.definitions
	if kind == kindCallers {
		find = d.callers
	}
	if pieces := find(ctx, name, qualifiers); len(pieces) > 0 {
		return pieces
	}
	// The name may be a field's or a macro's, or lie in a language that has no parser.
	return d.search(ctx, name)
}

// changedPaths is where a look-up starts from: the files of the riskiest symbols.
func (d *Dossier) changedPaths() []string {
	var paths []string
	for _, symbol := range take.First(d.scope.Symbols, 5) {
		paths = append(paths, symbol.Path)
	}
	return paths
}

// declarations finds what a name may stand for. Those of the named owner come first, and abstract ones last.
func (d *Dossier) declarations(ctx context.Context, name string, qualifiers []string) []graph.Decl {
	var found []graph.Decl
	if len(qualifiers) > 0 {
		// A common name, such as a constructor's, is in more files than are read, so start from its owner's.
		owner := qualifiers[len(qualifiers)-1]
		var homes []string
		for _, decl := range d.named(ctx, owner, d.changedPaths()) {
			homes = append(homes, decl.Path)
		}
		if len(homes) > 0 {
			found = d.named(ctx, owner+"."+name, homes)
		}
	}
	if len(found) == 0 {
		found = d.named(ctx, name, d.changedPaths())
	}
	rank := func(decl graph.Decl) int {
		switch {
		case decl.Abstract:
			return 2
		case slices.Contains(qualifiers, decl.Owner):
			return 0
		}
		return 1
	}
	slices.SortStableFunc(found, func(a, b graph.Decl) int { return cmp.Compare(rank(a), rank(b)) })
	// Namesakes are of no use where the owner was named and found.
	if len(found) > 0 && rank(found[0]) == 0 {
		found = slices.DeleteFunc(found, func(decl graph.Decl) bool { return rank(decl) > 0 })
	}
	// Nor is a port to another language, where the change's own has the name.
	isPort := func(decl graph.Decl) bool { return !d.changesLanguageOf(decl.Path) }
	if own := slices.DeleteFunc(slices.Clone(found), isPort); len(own) > 0 {
		found = own
	}
	return take.First(found, 3)
}

func (d *Dossier) changesLanguageOf(path string) bool {
	return slices.ContainsFunc(d.scope.Symbols, func(changed diffscope.Symbol) bool {
		return language.Of(changed.Path).Family() == language.Of(path).Family()
	})
}

// named looks in production code, and failing that in tests.
func (d *Dossier) named(ctx context.Context, name string, near []string) []graph.Decl {
	query := source.Query{Near: near, MaxFiles: lookupFiles}
	if found := graph.Of(d.head).Definitions(ctx, name, query); len(found) > 0 {
		return found
	}
	query.Tests = true
	return graph.Of(d.head).Definitions(ctx, name, query)
}

func (d *Dossier) definitions(ctx context.Context, name string, qualifiers []string) []Piece {
	var pieces []Piece
	found := d.declarations(ctx, name, qualifiers)
	for _, decl := range found {
		isBarePrototype := decl.Abstract && decl.Callable() && decl.Doc == ""
		if isBarePrototype && !found[0].Abstract {
			continue
		}
		why := "definition of " + decl.FullName()
		pieces = append(pieces, d.whole(code(name), why, excerpt{path: decl.Path, span: decl.Lines}))
	}
	return pieces
}

// whole answers with every line of a span. Where that is too much, it keeps the parts that mention the
// change, and says how to get the rest.
func (d *Dossier) whole(label, why string, e excerpt) Piece {
	e.most = max(e.span.EndLine-e.span.Line+1, 1)
	piece := d.piece(SectionLookups, label, why, e)
	piece.Divisible = true
	names := d.changedNames()
	for i, line := range piece.Lines {
		piece.Lines[i].inFocus = line.Mark != Unchanged || mentionsAny(line.Text, names)
	}
	if len(piece.Lines) > lookupLines {
		return piece.within(lookupLines, func(Line) int { return 1 })
	}
	return piece
}

// changedNames are those of the riskiest changed symbols, and of the code that is most closely related to them.
func (d *Dossier) changedNames() []string {
	const most = 8
	var names []string
	for _, symbol := range take.First(d.scope.Symbols, most) {
		names = append(names, symbol.Name)
	}
	for _, related := range take.First(d.scope.Related, most) {
		names = append(names, related.Name)
	}
	return names
}

func mentionsAny(text string, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return name != "" && syntax.IndexWord(text, name) >= 0 })
}

func (d *Dossier) lineRange(target string) []Piece {
	c := d.Citation(Cited{At: target})
	span := syntax.Lines{Line: c.Line, EndLine: c.EndLine}
	if c.EndLine == 0 {
		span = syntax.Lines{Line: c.Line - callerLines/2, EndLine: c.Line + callerLines}
	}
	return []Piece{d.whole(code(target), "", excerpt{path: c.Path, atBase: c.AtBase, span: span})}
}

// IsOwn reports whether a file speaks for the repository. An earlier plan does not: it may hold a
// model's inventions.
func IsOwn(path string) bool { return !strings.HasPrefix(path, plan.Dir+"/") }
