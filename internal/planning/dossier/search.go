package dossier

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/graph"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/take"
)

// callers counts any use, since a type or a callback has users and no callers.
func (d *Dossier) callers(ctx context.Context, name string, qualifiers []string) []Piece {
	targets := d.declarations(ctx, name, qualifiers)
	links := graph.Of(d.head).Users(ctx, graph.Query{Targets: targets, MaxFiles: lookupFiles})
	var pieces []Piece
	for _, target := range targets {
		var users []string
		for _, link := range links {
			if link.To.ID() == target.ID() {
				users = append(users, fmt.Sprintf("%s (%s:%d)", link.From.Name, link.From.Path, link.Line))
			}
		}
		if len(users) > 0 {
			pieces = append(pieces, Item(SectionLookups, "%s is used by %s", target.FullName(), Enumerate(users, 15)))
		}
	}
	if len(links) > 0 {
		pieces = append(pieces, d.unlinkedUses(ctx, name))
	}
	for _, link := range take.First(links, 4) {
		why := link.From.Name + " uses " + link.To.FullName()
		if link.Through != "" {
			why += " through " + link.Through
		}
		pieces = append(pieces, d.piece(SectionLookups, "", why, excerpt{
			path: link.From.Path, span: link.From.Lines, most: callerLines,
			focus: func(_ int, text string) bool { return syntax.IndexWord(text, name) >= 0 },
		}))
	}
	return pieces
}

// unlinkedUses lists the production lines that have a name which the graph cannot resolve there, as after a
// receiver with no declared type. Without them, a list of callers would pass for complete.
func (d *Dossier) unlinkedUses(ctx context.Context, name string) Piece {
	const mostRead, mostShown = 40, 12
	var lines []Line
	hits, isAll := d.hits(ctx, source.Search{Patterns: []string{name}, Words: true})
	for _, hit := range take.First(hits, mostRead) {
		if d.ships(ctx, hit) && d.isUnresolved(ctx, hit, name) {
			lines = append(lines, hitLine(hit))
		}
	}
	if len(lines) == 0 {
		return Piece{}
	}
	piece := Item(SectionLookups, "%s also stands where the code does not say whose it is (%s)",
		name, shareOf(mostShown, len(lines), isAll && len(hits) <= mostRead))
	piece.Lines, piece.Divisible = append(piece.Lines, take.First(lines, mostShown)...), true
	return piece
}

// isUnresolved reports whether a line uses the name in code, and that use has no link.
func (d *Dossier) isUnresolved(ctx context.Context, hit source.Hit, name string) bool {
	file, err := d.head.Parse(ctx, hit.Path)
	if err != nil {
		return false
	}
	user := file.SymbolAt(hit.Line)
	if user == nil || user.Name == name && user.Line == hit.Line {
		return false
	}
	from := graph.Decl{Symbol: user, Path: hit.Path, File: file}
	onLine := user.Tokens.Within(syntax.Lines{Line: hit.Line, EndLine: hit.Line})
	return slices.ContainsFunc(onLine, func(token syntax.Token) bool {
		return token.Text == name && !file.IsLocal(token) && len(graph.Of(d.head).Resolve(ctx, from, token)) == 0
	})
}

func (d *Dossier) search(ctx context.Context, text string) []Piece {
	const shown, followed = 35, 10
	hits, isAll := d.hits(ctx, source.Search{Patterns: []string{text}})
	if len(hits) == 0 {
		return nil
	}
	piece := Item(SectionLookups, "search %s: %s found", text, shareOf(shown, len(hits), isAll))
	for i, hit := range take.First(hits, shown) {
		piece.Lines = append(piece.Lines, hitLine(hit))
		// What is done with a value often shows only in the next lines.
		if i < followed && d.ships(ctx, hit) {
			lines := d.lines(hit.Path, false)
			for _, next := range take.First(lines[min(hit.Line, len(lines)):], 2) {
				piece.Lines = append(piece.Lines, Line{Text: "    > " + shorten(strings.TrimSpace(next), maxCodeLine)})
			}
		}
	}
	piece.Divisible = true
	return []Piece{piece}
}

// hits searches the head commit. What ships comes first, nearest to the change first, and a file's later lines
// give way to other files. isAll is false where a bound may have left lines out.
func (d *Dossier) hits(ctx context.Context, search source.Search) (hits []source.Hit, isAll bool) {
	const firstOfFile, later, notShipped = 12, 100, 1000
	search.MaxPerFile, search.MaxHits, search.Keep = 40, 1200, IsOwn
	hits, _ = d.head.Search(ctx, search)
	isAll = len(hits) < search.MaxHits
	origin := cmp.Or(d.changedPaths()...)
	remoteness, inFile := map[source.Hit]int{}, map[string]int{}
	for _, hit := range hits {
		inFile[hit.Path]++
		isAll = isAll && inFile[hit.Path] < search.MaxPerFile
		remoteness[hit] = source.Distance(hit.Path, origin)
		if inFile[hit.Path] > firstOfFile {
			remoteness[hit] += later
		}
		if !d.ships(ctx, hit) {
			remoteness[hit] += notShipped
		}
	}
	slices.SortStableFunc(hits, func(a, b source.Hit) int { return cmp.Compare(remoteness[a], remoteness[b]) })
	return hits, isAll
}

// shareOf says how many of the lines that were found are shown.
func shareOf(most, found int, isAll bool) string {
	if isAll {
		return fmt.Sprintf("%d of %d lines", min(most, found), found)
	}
	return fmt.Sprintf("%d of at least %d lines", min(most, found), found)
}

func (d *Dossier) ships(ctx context.Context, hit source.Hit) bool {
	return source.RoleOf(hit.Path).Ships() && !d.isInlineTest(ctx, hit.Path, hit.Line, hit.Line)
}

func hitLine(hit source.Hit) Line {
	found := shorten(strings.TrimSpace(hit.Text), maxCodeLine)
	return Line{Text: fmt.Sprintf("  - %s:%d %s", oneLine(hit.Path), hit.Line, found)}
}
