package model

import (
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/quote"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/plan"
)

const maxCitations = 4

// citation reads a place as a model wrote it. Whether the place holds the words is checked later.
func (d *Drafter) citation(c citation) plan.Citation {
	cited := quote.Parse(c.At, c.Quote)
	if found := d.resolve(cited.Path, cited.AtBase); len(found) == 1 {
		cited.Path = found[0]
	}
	return cited
}

func (d *Drafter) citations(cited []citation) []plan.Citation {
	list := make([]plan.Citation, len(cited))
	for i, c := range cited {
		list[i] = d.citation(c)
	}
	return list
}

// verified returns the citations whose words the repository has, each at its true line.
func (d *Drafter) verified(cited []citation) []plan.Citation {
	var held []plan.Citation
	for _, c := range d.citations(cited) {
		if found, ok := quote.VerifyEither(d.Head, d.Base, c); ok && found.Quote != "" && !slices.Contains(held, found) {
			held = append(held, found)
		}
	}
	return held
}

func (d *Drafter) tree(atBase bool) *source.Tree {
	if atBase {
		return d.Base
	}
	return d.Head
}

// resolve returns the files that a path could mean. A model may give only its end, or give a
// renamed file's new name for the base. A changed file wins over its namesakes.
func (d *Drafter) resolve(path string, atBase bool) []string {
	path = strings.TrimPrefix(path, "./")
	tree := d.tree(atBase)
	if tree.Has(path) {
		return []string{path}
	}
	differs := func(full string) bool { return !strings.HasSuffix("/"+full, "/"+path) }
	for _, file := range d.Scope.Files {
		switch {
		case differs(file.Path):
		case atBase && tree.Has(file.OldPath):
			return []string{file.OldPath}
		case tree.Has(file.Path):
			return []string{file.Path}
		}
	}
	return slices.DeleteFunc(tree.Paths(), differs)
}
