package dossier

import (
	"slices"

	"github.com/testplan/testplan/internal/code/quote"
	"github.com/testplan/testplan/plan"
)

// Cited is a citation as a model's reply spells it.
type Cited struct {
	At    string `json:"at"`
	Quote string `json:"quote"`
}

// Citation reads what a model cited, and completes its path. It does not check the quotation.
func (d *Dossier) Citation(cited Cited) plan.Citation {
	c := quote.Parse(cited.At, cited.Quote)
	if found := d.resolve(c.Path, c.AtBase); len(found) == 1 {
		c.Path = found[0]
	}
	return c
}

// Citations is Citation for a list.
func (d *Dossier) Citations(cited []Cited) []plan.Citation {
	list := make([]plan.Citation, len(cited))
	for i, c := range cited {
		list[i] = d.Citation(c)
	}
	return list
}

// Verify reads what a model cited, and finds its true line. It reports whether the repository has it.
func (d *Dossier) Verify(cited Cited) (plan.Citation, bool) {
	return quote.VerifyEither(d.head, d.base, d.Citation(cited))
}

// Quotations returns the citations that quote words which the repository has, once each.
func (d *Dossier) Quotations(cited []Cited) []plan.Citation {
	var held []plan.Citation
	for _, c := range cited {
		if found, ok := d.Verify(c); ok && found.Quote != "" && !slices.Contains(held, found) {
			held = append(held, found)
		}
	}
	return held
}

// resolve returns the files that a path could mean. A model may give only its end, or give a
// renamed file's new name for the base. A changed file wins over its namesakes.
func (d *Dossier) resolve(path string, atBase bool) []string {
	tree := d.tree(atBase)
	if tree == nil {
		return nil
	}
	if tree.Has(path) {
		return []string{path}
	}
	for _, file := range d.scope.Files {
		switch {
		case !quote.EndsIn(file.Path, path):
		case atBase && tree.Has(file.OldPath):
			return []string{file.OldPath}
		case tree.Has(file.Path):
			return []string{file.Path}
		}
	}
	return quote.Resolve(tree, path)
}
