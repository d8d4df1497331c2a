package dossier

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/change"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/git"
	"github.com/testplan/testplan/internal/take"
	"github.com/testplan/testplan/plan"
)

// Dossier makes pieces of one change, or of one commit. It is safe for concurrent use.
type Dossier struct {
	head, base *source.Tree
	repo       *git.Repo
	scope      *diffscope.Scope
	patches    map[string]patch
}

// New returns the dossier of a change. With no base and no scope it is a whole project's.
func New(c *change.Change) *Dossier {
	d := &Dossier{
		head: c.Head, base: c.Base, repo: c.Repo,
		scope: cmp.Or(c.Scope, &diffscope.Scope{}), patches: map[string]patch{},
	}
	for _, file := range d.scope.Files {
		d.patches[file.Path] = parsePatch(file.Patch)
	}
	return d
}

func (d *Dossier) tree(atBase bool) *source.Tree {
	if atBase {
		return d.base
	}
	return d.head
}

func (d *Dossier) lines(path string, atBase bool) []string {
	if d.tree(atBase) == nil || !IsOwn(path) {
		return nil
	}
	text, err := d.tree(atBase).Read(path)
	if err != nil || strings.Contains(text, "\x00") {
		return nil
	}
	return slices.Collect(strings.Lines(text))
}

// Code returns lines of a file at the head, or where there are more than most, the first of them.
func (d *Dossier) Code(section Section, why, path string, span syntax.Lines, most int) Piece {
	return d.piece(section, "", why, excerpt{path: path, span: span, most: most})
}

// Around returns the functions that hold the cited lines.
func (d *Dossier) Around(ctx context.Context, cited []plan.Citation) []Piece {
	const most, loose = 120, 20
	var pieces []Piece
	for _, c := range cited {
		// A deleted line is shown in its place among the changed functions.
		if c.AtBase {
			continue
		}
		span := syntax.Lines{Line: c.Line - loose, EndLine: c.Line + loose}
		if file, err := d.head.Parse(ctx, c.Path); err == nil {
			if symbol := file.SymbolAt(c.Line); symbol != nil {
				span = symbol.Lines
			}
		}
		isCited := func(number int, _ string) bool { return number == c.Line }
		around := excerpt{path: c.Path, span: span, most: most, focus: isCited}
		pieces = append(pieces, d.piece(SectionRelated, "", "", around))
	}
	return pieces
}

// Documents returns the start of each of the first few documents.
func (d *Dossier) Documents(paths []string) []Piece {
	const documents, linesEach = 6, 250
	var pieces []Piece
	for _, path := range take.First(paths, documents) {
		piece := Piece{Section: SectionDocuments, Path: path, Divisible: true}
		for i, text := range take.First(d.lines(path, false), linesEach) {
			text = strings.TrimSpace(text)
			if !decoration.MatchString(text) {
				piece.Lines = append(piece.Lines, Line{Number: i + 1, Text: shorten(text, maxProseLine)})
			}
		}
		pieces = append(pieces, piece)
	}
	return pieces
}

// decoration matches the lines of a document that say nothing: blanks, badges, images, markup, link targets.
var decoration = regexp.MustCompile(`^(\W*$|\[?!\[|<|\[[^\]]+\]: )`)
