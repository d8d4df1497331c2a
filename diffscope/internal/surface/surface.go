// Package surface finds what a client, a peer, an operator or another version can observe of a change.
package surface

import (
	"slices"

	"github.com/testplan/testplan/diffscope/internal/codediff"
	"github.com/testplan/testplan/diffscope/internal/rank"
	"github.com/testplan/testplan/diffscope/internal/schema"
	"github.com/testplan/testplan/diffscope/internal/signal"
	"github.com/testplan/testplan/internal/code/source"
)

// Surface is one observable thing that a change touches.
type Surface struct {
	Kind, Name, Path string
	Line             int
	// Change says what differs for an old reader or writer, if anything.
	Change   string
	Pitfalls []string
}

// The kinds that no declared format has.
const (
	route schema.Kind = "route"
	api   schema.Kind = "api"
	job   schema.Kind = "job"
)

var pitfallsOf = map[schema.Kind][]string{
	schema.Wire:   {"mixed-version"},
	schema.Disk:   {"mixed-version", "crash-recovery"},
	schema.Config: {"config-default"},
	job:           {"shutdown-cancellation"},
}

const maxSurfaces = 60

// Find lists the surfaces, those whose format has changed first, and a finding for each hazard among them.
func Find(files []*codediff.File, symbols []*rank.Symbol) ([]Surface, []signal.Finding) {
	var surfaces []Surface
	var findings []signal.Finding
	seen := map[[3]string]bool{}
	add := func(file *codediff.File, c schema.Change) {
		key := [3]string{file.Path, c.Name, c.Effect}
		if seen[key] {
			return
		}
		seen[key] = true
		surface := Surface{Kind: string(c.Kind), Name: c.Name, Path: file.Path, Line: c.Line, Change: c.Effect}
		surface.Pitfalls = slices.Clone(pitfallsOf[c.Kind])
		if rule := signal.ForHazard(file.Path, c.Hazard); rule != nil {
			surface.Pitfalls = slices.Clone(rule.Pitfalls)
			findings = append(findings, signal.Finding{
				Rule: rule, Path: file.Path, Line: c.Line, AtBase: c.AtBase, Subject: c.Name, Detail: c.Effect,
			})
		}
		surfaces = append(surfaces, surface)
	}
	for _, file := range files {
		if file.Role == source.RoleSchema || file.Role == source.RoleConfig || file.Role == source.RoleDeployment {
			for _, c := range schema.Compare(file.Path, []byte(file.Old), []byte(file.New)) {
				add(file, c)
			}
		}
		if file.Role == source.RoleSource && file.Before != nil && file.After != nil {
			for _, c := range slices.Concat(compareRecords(file), compareEnums(file)) {
				add(file, c)
			}
		}
	}
	for _, symbol := range symbols {
		if c, ok := ofSymbol(symbol); ok && symbol.File.Role == source.RoleSource {
			add(symbol.File, c)
		}
	}
	slices.SortStableFunc(surfaces, func(a, b Surface) int { return min(len(b.Change), 1) - min(len(a.Change), 1) })
	return surfaces[:min(len(surfaces), maxSurfaces)], findings[:min(len(findings), maxSurfaces)]
}
