package dossier

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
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
	lookupLines = 160
	callerLines = 45
	maxTarget   = 300
)

// LookUp answers look-ups. The best piece of each answer ranks above the second best of any, so
// that a common name does not crowd out the rest.
func (d *Dossier) LookUp(ctx context.Context, lookups []Lookup) []Piece {
	var answers [][]Piece
	longest := 0
	for _, lookup := range first(lookups, MaxLookups) {
		target, _, _ := strings.Cut(strings.Trim(lookup.Target, " \t\n`"), "\n")
		if target == "" || len(target) > maxTarget || strings.Contains(target, "\x00") {
			continue
		}
		found := slices.DeleteFunc(d.answer(ctx, lookup.Kind, target), func(p Piece) bool { return len(p.Lines) == 0 })
		if len(found) == 0 {
			found = []Piece{Item(SectionLookups, "%s %s: nothing found", lookup.Kind, target)}
		}
		answers, longest = append(answers, found), max(longest, len(found))
	}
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
	// The name may be a macro's, or lie in a language that has no parser.
	return d.search(ctx, name)
}

func (d *Dossier) query(name string) source.Query {
	query := source.Query{Names: []string{name}, MaxFiles: 15}
	for _, symbol := range first(d.scope.Symbols, 5) {
		query.Near = append(query.Near, symbol.Path)
	}
	return query
}

func (d *Dossier) definitions(ctx context.Context, name string, qualifiers []string) []Piece {
	query := d.query(name)
	// A look-up that fails is answered by a search, or as not found.
	matches, _ := d.head.Definitions(ctx, query)
	if len(matches) == 0 {
		query.Tests = true
		matches, _ = d.head.Definitions(ctx, query)
	}
	rank := func(m source.Match) int {
		switch {
		case m.Symbol.Abstract:
			return 2
		case slices.Contains(qualifiers, m.Symbol.Owner):
			return 0
		}
		return 1
	}
	slices.SortStableFunc(matches, func(a, b source.Match) int { return cmp.Compare(rank(a), rank(b)) })
	var pieces []Piece
	for _, m := range first(matches, 3) {
		why := "definition of " + qualified(m.Symbol.Owner, name)
		pieces = append(pieces, d.piece(SectionLookups, code(name), why, excerpt{path: m.Path, span: m.Symbol.Lines, most: lookupLines}))
	}
	return pieces
}

// callers counts any use, since a field or a callback has users and no callers.
func (d *Dossier) callers(ctx context.Context, name string, _ []string) []Piece {
	matches, _ := d.head.Users(ctx, d.query(name))
	if len(matches) == 0 {
		return nil
	}
	var users []string
	for _, m := range matches {
		users = append(users, m.Symbol.Name+" ("+m.Path+":"+strconv.Itoa(m.Line)+")")
	}
	pieces := []Piece{Item(SectionLookups, "%s is used by %s", name, Enumerate(users, 15))}
	for _, m := range first(matches, 6) {
		pieces = append(pieces, d.piece(SectionLookups, "", m.Symbol.Name+" uses "+name, excerpt{
			path: m.Path, span: m.Symbol.Lines, most: callerLines,
			focus: func(_ int, text string) bool { return syntax.IndexWord(text, name) >= 0 },
		}))
	}
	return pieces
}

var rangeTarget = regexp.MustCompile(`^(.+?)(?::(\d{1,8})(?:\s*-\s*(\d{1,8}))?)?$`)

func (d *Dossier) lineRange(target string) []Piece {
	atBase := strings.Contains(target, "@base")
	match := rangeTarget.FindStringSubmatch(strings.TrimSpace(strings.Replace(target, "@base", "", 1)))
	if match == nil {
		return nil
	}
	from, _ := strconv.Atoi(match[2])
	to, err := strconv.Atoi(match[3])
	if err != nil {
		from, to = from-callerLines/2, from+callerLines
	}
	piece := d.piece(SectionLookups, code(target), "", excerpt{
		path: match[1], atBase: atBase, span: syntax.Lines{Line: from, EndLine: to}, most: lookupLines,
	})
	piece.Divisible = true
	return []Piece{piece}
}

func (d *Dossier) search(ctx context.Context, text string) []Piece {
	const shown = 25
	hits, _ := d.head.Search(ctx, source.Search{Patterns: []string{text}, MaxPerFile: 12, MaxHits: 400, Keep: IsOwn})
	if len(hits) == 0 {
		return nil
	}
	// What ships comes first, nearest to the change first.
	origin := cmp.Or(append(d.query(text).Near, "")...)
	remoteness := func(hit source.Hit) int {
		if source.RoleOf(hit.Path).Ships() {
			return source.Distance(hit.Path, origin)
		}
		return 100 + source.Distance(hit.Path, origin)
	}
	slices.SortStableFunc(hits, func(a, b source.Hit) int { return cmp.Compare(remoteness(a), remoteness(b)) })
	piece := Item(SectionLookups, "search %s: %d of %d lines found", text, min(len(hits), shown), len(hits))
	for _, hit := range first(hits, shown) {
		line := "  - " + oneLine(hit.Path) + ":" + strconv.Itoa(hit.Line) + " " + shorten(strings.TrimSpace(hit.Text), maxCodeLine)
		piece.Lines = append(piece.Lines, Line{Text: line})
	}
	piece.Divisible = true
	return []Piece{piece}
}

// IsOwn reports whether a file speaks for the repository. An earlier plan does not: it may hold a
// model's inventions.
func IsOwn(path string) bool { return !strings.HasPrefix(path, plan.Dir+"/") }
