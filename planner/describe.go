package planner

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/internal/secret"
	"github.com/testplan/testplan/internal/take"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner/internal/assemble"
	"github.com/testplan/testplan/planner/internal/outline"
)

// anchor is the file that the change is most about.
func (d *changeDraft) anchor() string {
	if len(d.Scope.Symbols) > 0 {
		return d.Scope.Symbols[0].Path
	}
	for _, file := range d.changedFiles() {
		return file.Path
	}
	return ""
}

// changedFiles puts the riskiest first. Plans are left out, so that committing one changes no draft.
func (d *changeDraft) changedFiles() []diffscope.File {
	rank := func(file diffscope.File) int {
		if file.Harmless != "" {
			return len(d.Scope.Symbols) + 1
		}
		i := slices.IndexFunc(d.Scope.Symbols, func(s diffscope.Symbol) bool { return s.Path == file.Path })
		if i >= 0 {
			return i
		}
		return len(d.Scope.Symbols)
	}
	files := slices.DeleteFunc(slices.Clone(d.Scope.Files), func(file diffscope.File) bool {
		return strings.HasPrefix(file.Path, plan.Dir+"/") || file.Path == d.request.Path
	})
	slices.SortStableFunc(files, func(a, b diffscope.File) int { return rank(a) - rank(b) })
	return files
}

// describe writes what only a change's plan has: the change's line of the header, and §1.
func (d *changeDraft) describe(p *plan.Plan, o *outline.Outline) {
	p.Change = markdown.Text(cmp.Or(fmt.Sprintf("%.200s", secret.Mask(d.request.Title)), "the files in §1"))
	if d.request.Number > 0 {
		p.Change += " (pull request " + strconv.Itoa(d.request.Number) + ")"
	}
	p.Origin.Fingerprint = d.Scope.Fingerprint

	p.Scope = strings.TrimSpace(assemble.Prose(o.BlastRadius) + " " + d.surfaces())
	const mostFiles = 12
	files := d.changedFiles()
	for _, file := range take.First(files, mostFiles) {
		p.ScopeRows = append(p.ScopeRows, plan.ScopeRow{Subject: markdown.Code(file.Path), Detail: d.changeOf(file)})
	}
	if len(files) > mostFiles {
		p.ScopeRows = append(p.ScopeRows, plan.ScopeRow{
			Subject: fmt.Sprintf("%d more", len(files)-mostFiles), Detail: "`testplan scope --json` lists them",
		})
	}
	for _, limit := range take.First(d.Scope.Limits, 3) {
		p.NotCovered = append(p.NotCovered, assemble.Prose(limit))
	}
}

// surfaces names every format that changes, and the first few of the other surfaces.
func (d *changeDraft) surfaces() string {
	const mostOthers = 4
	var names []string
	others := 0
	for _, surface := range d.Scope.Surfaces {
		name := markdown.Code(secret.Mask(surface.Name)) + " (" + surface.Kind + ")"
		if slices.Contains(names, name) {
			continue
		}
		if surface.Kind != "wire" && surface.Kind != "disk" {
			others++
			if others > mostOthers {
				continue
			}
		}
		names = append(names, name)
	}
	if len(names) == 0 {
		return ""
	}
	return "Surfaces: " + strings.Join(names, ", ") + "."
}

func (d *changeDraft) changeOf(file diffscope.File) string {
	const mostSymbols = 5
	var names []string
	for _, symbol := range d.Scope.Symbols {
		if name := markdown.Code(symbol.Name); symbol.Path == file.Path && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) > mostSymbols {
		names = append(names[:mostSymbols], fmt.Sprintf("%d more", len(names)-mostSymbols))
	}
	detail := fmt.Sprintf("+%d −%d", file.Added, file.Removed)
	if file.Status != "modified" {
		detail = file.Status + ", " + detail
	}
	if len(names) > 0 {
		detail += ": " + strings.Join(names, ", ")
	}
	return detail
}
