package model

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/planner/internal/evidence"
)

const maxCitations = 4

var (
	placeSyntax = regexp.MustCompile(`^(.*?)(?::(\d{1,8})(?:\s*[-–]\s*\d+)?)?$`)
	// lineMargin is the number and mark before a line of evidence, which a model may copy with it.
	lineMargin = regexp.MustCompile(`^\d+ [-+ ] `)
)

// citation reads a place as a model wrote it. Whether the place holds the words is checked later.
func (d *Drafter) citation(c citation) evidence.Citation {
	at := strings.Join(strings.Fields(strings.Trim(c.At, "` ")), " ")
	atBase := strings.Contains(at, "@base")
	match := placeSyntax.FindStringSubmatch(strings.TrimSpace(strings.Replace(at, "@base", "", 1)))
	line, _ := strconv.Atoi(match[2])
	path := match[1]
	if found := d.resolve(path, atBase); len(found) == 1 {
		path = found[0]
	}
	quote := strings.TrimSpace(lineMargin.ReplaceAllString(c.Quote, ""))
	return evidence.Citation{Path: path, Line: line, AtBase: atBase, Quote: quote}
}

func (d *Drafter) citations(cited []citation) []evidence.Citation {
	list := make([]evidence.Citation, len(cited))
	for i, c := range cited {
		list[i] = d.citation(c)
	}
	return list
}

// verified returns the citations whose words the repository has, each at its true line.
func (d *Drafter) verified(cited []citation) []evidence.Citation {
	var held []evidence.Citation
	for _, c := range d.citations(cited) {
		if found, ok := evidence.VerifyEither(d.Head, d.Base, c); ok && found.Quote != "" && !slices.Contains(held, found) {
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
